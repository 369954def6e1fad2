semcep_tests(model semcep_model)
