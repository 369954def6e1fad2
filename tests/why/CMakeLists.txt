semcep_script_test(why why_test.py)
semcep_script_test(why_queries queries_test.py)
