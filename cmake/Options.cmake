# What to build; docs/install.md describes the options. Inside another project or a wheel, it is the library alone.
include(CMakeDependentOption)

set(stands_alone OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(stands_alone ON)
endif()

option(SEMCEP_PROGRAM "Build the command-line program" ${stands_alone})
option(SEMCEP_KAFKA "Read and write kafka:// URLs, with librdkafka" ON)
option(SEMCEP_MQTT "Read and write mqtt:// URLs, with libmosquitto" ON)
cmake_dependent_option(SEMCEP_SERVER "Build `semcep serve`, with cpp-httplib" ON SEMCEP_PROGRAM OFF)
cmake_dependent_option(SEMCEP_TESTS "Build the tests and the benchmarks" ${stands_alone}
                       "SEMCEP_KAFKA;SEMCEP_MQTT;SEMCEP_SERVER" OFF)
# Python itself has no sanitizer, and cannot load a module that needs one.
cmake_dependent_option(SEMCEP_PYTHON "Build the Python package, with pybind11" ${SEMCEP_TESTS}
                       "NOT SEMCEP_SANITIZER" OFF)
option(SEMCEP_INSTALL "Have rules for `cmake --install`" ${stands_alone})

# Another compiler has other warnings, which must not stop someone who only wants to build.
set(develops OFF)
if(SEMCEP_TESTS AND "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^(GNU 12|Clang 16)\\.")
  set(develops ON)
endif()
option(SEMCEP_WERROR "Treat warnings as errors" ${develops})
