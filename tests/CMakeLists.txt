find_package(Catch2 REQUIRED)

# Tests spend their time in the libraries, so they are compiled for a quick build.
add_compile_options(-O0)
add_compile_definitions(SEMCEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# semcep_tests(name library...) makes the test program <name>_tests from the current folder.
function(semcep_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${ARGN} Catch2::Catch2WithMain)
  semcep_precompile(${name}_tests test_headers)
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

# semcep_script_test(name script) runs a Python test of the current folder, with $SEMCEP naming the program.
function(semcep_script_test name script)
  add_test(NAME ${name} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "SEMCEP=$<TARGET_FILE:semcep>;SEMCEP_SANITIZER=${SEMCEP_SANITIZER};SEMCEP_WERROR=${SEMCEP_WERROR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endfunction()

# semcep_damages_stores(test...) marks tests in which LMDB faults on a spoilt page. The guard then jumps out
# of it, and what LMDB had allocated in that call is lost.
function(semcep_damages_stores)
  set_tests_properties(${ARGN} PROPERTIES ENVIRONMENT_MODIFICATION
    "LSAN_OPTIONS=set:print_suppressions=0:suppressions=${PROJECT_SOURCE_DIR}/tests/support/lmdb_leaks.txt")
endfunction()

# semcep_sanitized_seeds(test count) lets a twin try fewer seeds where each takes many times as long.
function(semcep_sanitized_seeds name count)
  if(SEMCEP_SANITIZER)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION "SEMCEP_TWIN_SEEDS=set:${count}")
  endif()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
