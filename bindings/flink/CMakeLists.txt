# The native half of the Flink binding. Maven packs the folder flink/native of the build into the jar.
find_program(JAVAC javac)
if(JAVAC)
  file(REAL_PATH ${JAVAC} javac)
  cmake_path(GET javac PARENT_PATH jdk_programs)
endif()
find_path(JNI_HEADERS jni.h HINTS ENV JAVA_HOME ${jdk_programs}/.. PATH_SUFFIXES include)

set(wanted OFF)
if(JNI_HEADERS AND SEMCEP_TESTS AND NOT SEMCEP_SANITIZER)
  set(wanted ON)
endif()
set(SEMCEP_JNI AUTO CACHE STRING "Build the library for Apache Flink: ON, OFF, or AUTO for beside the tests, with a JDK")
if(SEMCEP_JNI STREQUAL "AUTO" AND NOT wanted OR NOT SEMCEP_JNI)
  return()
elseif(NOT JNI_HEADERS)
  message(FATAL_ERROR "SEMCEP_JNI needs a JDK; install openjdk-17-jdk-headless, or set JAVA_HOME")
endif()

# Java lets only one class loader load a library, but a process must have the engine only once: it keeps track of
# the open stores, and handles signals. So each loader takes a copy of the empty semcep_jni, and finds the functions
# in the library beside it, which that needs.
add_library(semcep_jni_engine SHARED jni/description.cpp jni/native.cpp)
target_include_directories(semcep_jni_engine SYSTEM PRIVATE ${JNI_HEADERS} ${JNI_HEADERS}/linux)
target_link_libraries(semcep_jni_engine PRIVATE semcep_engine)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/jni/exports.map)
file(CONFIGURE OUTPUT soname.options CONTENT [[-soname=$ORIGIN/libsemcep_jni_engine.so]])
target_link_options(semcep_jni_engine PRIVATE LINKER:@${CMAKE_CURRENT_BINARY_DIR}/soname.options
                    LINKER:--version-script=${exports},--as-needed,--no-undefined,-z,nodelete)
set_target_properties(semcep_jni_engine PROPERTIES NO_SONAME ON LINK_DEPENDS ${exports})

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(semcep_jni MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_options(semcep_jni PRIVATE LINKER:--no-as-needed)
target_link_libraries(semcep_jni PRIVATE semcep_jni_engine)
set_target_properties(semcep_jni semcep_jni_engine PROPERTIES SKIP_BUILD_RPATH ON
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/flink/native)
