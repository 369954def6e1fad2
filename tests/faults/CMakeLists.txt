semcep_script_test(faults_output output_test.py)
semcep_script_test(faults_signals signals_test.py)
semcep_script_test(faults_store store_test.py)
