semcep_tests(kb semcep_kb)
semcep_script_test(kb_command kb_command_test.py)
