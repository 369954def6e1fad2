semcep_script_test(examples examples_test.py)
