semcep_script_test(docs docs_test.py)
