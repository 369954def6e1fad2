semcep_tests(queries semcep_engine)
semcep_sanitized_seeds(queries 500)
