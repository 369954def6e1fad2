semcep_script_test(examples examples_test.py)
semcep_script_test(trades trades_test.py)
semcep_script_test(tracking tracking_test.py)
add_test(NAME example_cases COMMAND semcep test ${PROJECT_SOURCE_DIR}/examples)
