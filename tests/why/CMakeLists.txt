semcep_script_test(why why_test.py)
