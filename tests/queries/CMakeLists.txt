semcep_tests(queries semcep_engine)
