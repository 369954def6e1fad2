semcep_tests(embed semcep_engine)
