# Fails if a file under FOLDER includes a project header from a folder that is not in ALLOWED.
cmake_minimum_required(VERSION 3.25)

string(REPLACE "," ";" allowed "${ALLOWED}")
file(GLOB_RECURSE files ${FOLDER}/*.h ${FOLDER}/*.cpp)
foreach(file ${files})
  file(STRINGS ${file} includes REGEX "^#include \"[a-z]+/")
  foreach(include ${includes})
    string(REGEX REPLACE "^#include \"([a-z]+)/.*" "\\1" used "${include}")
    if(NOT used IN_LIST allowed)
      message(SEND_ERROR "${file} includes ${used}/, but its folder may use only ${ALLOWED}")
    endif()
  endforeach()
endforeach()
