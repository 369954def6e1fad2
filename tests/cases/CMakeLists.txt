semcep_script_test(cases cases_test.py)
