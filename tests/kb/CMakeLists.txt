semcep_tests(kb semcep_kb)
semcep_script_test(kb_command kb_command_test.py)
semcep_script_test(kb_update kb_update_test.py)
semcep_script_test(rdf_xml rdf_xml_test.py)
