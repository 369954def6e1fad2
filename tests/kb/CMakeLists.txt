semcep_tests(kb semcep_kb)
semcep_script_test(kb_command kb_command_test.py)
set_property(TEST kb_command APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
