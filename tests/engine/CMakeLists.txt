semcep_tests(engine semcep_engine)
