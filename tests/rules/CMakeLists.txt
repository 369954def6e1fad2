semcep_script_test(rules_twin twin_test.py)
semcep_tests(rules semcep_reasoning)
