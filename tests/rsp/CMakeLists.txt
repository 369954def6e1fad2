semcep_script_test(citybench citybench_test.py)
semcep_script_test(csrbench csrbench_test.py)
