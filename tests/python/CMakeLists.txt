# The reader of Arrow tables is also tested without Python, so that the sanitizers see it.
semcep_tests(arrow semcep_static)

if(NOT SEMCEP_PYTHON)
  return()
endif()

set(suites run engine tables docs)
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  list(APPEND suites install)
endif()
# Left to itself, pip takes the compiler that Python was built with, whose objects ccache lacks.
set(variables CXX=${CMAKE_CXX_COMPILER} SEMCEP=$<TARGET_FILE:semcep> SEMCEP_WERROR=${SEMCEP_WERROR}
              PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support)
foreach(suite ${suites})
  add_test(NAME python_${suite} COMMAND ${PROJECT_BINARY_DIR}/python/run ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py)
  set_tests_properties(python_${suite} PROPERTIES ENVIRONMENT "${variables}")
endforeach()
add_test(NAME bench_python COMMAND ${PROJECT_SOURCE_DIR}/bench/python --build ${PROJECT_BINARY_DIR} --ticks 50000
                                   --rounds 1 --no-targets)
