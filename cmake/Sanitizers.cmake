# Builds under clang's sanitizers. CMakePresets.json chooses among them.
set(SEMCEP_SANITIZER "" CACHE STRING "address (with UBSan and the counters that libFuzzer needs) or thread")

# semcep_precompile(target headers) lets a sanitized target start from one of the precompiled headers below.
# Parsing them is a third of a file's time. The Release build does without, so that clones share its cache.
function(semcep_precompile target headers)
  if(SEMCEP_SANITIZER)
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()

if(NOT SEMCEP_SANITIZER)
  return()
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "SEMCEP_SANITIZER needs clang; use a preset, as in: cmake --preset asan")
elseif(SEMCEP_SANITIZER STREQUAL "address")
  # The checks that are left out double the time of the build, and ASan sees most of what they would.
  set(sanitize -fsanitize=address,undefined -fno-sanitize=null,object-size,pointer-overflow,vptr,function
               -fsanitize=float-cast-overflow -fno-sanitize-recover=all)
  # Counters alone: tracing comparisons, as fuzzer-no-link does, would slow the tests that share this build.
  add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(SEMCEP_SANITIZER STREQUAL "thread")
  set(sanitize -fsanitize=thread)
else()
  message(FATAL_ERROR "SEMCEP_SANITIZER is address or thread, not '${SEMCEP_SANITIZER}'")
endif()
add_compile_options(${sanitize} -gline-tables-only -fno-omit-frame-pointer -pthread "SHELL:-Xclang -fno-pch-timestamp")
add_link_options(${sanitize} -fuse-ld=lld)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

set(common_headers algorithm array atomic charconv chrono cmath deque filesystem fstream functional map memory mutex
                   numeric optional set span sstream string unordered_map variant vector fmt/format.h)
list(TRANSFORM common_headers REPLACE ".+" "<\\0>")
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(headers library_headers test_headers)
  add_library(${headers} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${headers} PRIVATE fmt::fmt)
  target_precompile_headers(${headers} PRIVATE ${common_headers})
endforeach()
target_precompile_headers(test_headers PRIVATE <random> <catch2/catch.hpp>)
target_compile_options(test_headers PRIVATE -O0)
