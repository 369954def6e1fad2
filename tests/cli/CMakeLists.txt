semcep_script_test(cli cli_test.py)
semcep_script_test(generate generate_test.py)
semcep_script_test(explain explain_test.py)
semcep_script_test(graphs graphs_test.py)
