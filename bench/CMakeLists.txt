find_package(Boost 1.81 REQUIRED)
find_package(FastFloat REQUIRED)

add_executable(floor floor.cpp)
target_link_libraries(floor PRIVATE Boost::headers FastFloat::fast_float)
