cmake_minimum_required(VERSION 3.25)
project(watch LANGUAGES CXX)

find_package(semcep 0.1 REQUIRED)

add_executable(watch watch.cpp)
target_link_libraries(watch PRIVATE semcep::semcep)
