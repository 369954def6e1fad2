add_test(NAME cases COMMAND semcep test ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME cases_threaded COMMAND semcep test ${CMAKE_CURRENT_SOURCE_DIR} --with "--threads 2")
semcep_script_test(case_runner runner_test.py)
semcep_script_test(memory_limit memory_test.py)
