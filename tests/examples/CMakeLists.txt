semcep_script_test(examples examples_test.py)
semcep_script_test(trades trades_test.py)
