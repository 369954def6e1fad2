semcep_script_test(endpoint endpoint_test.py)
