semcep_tests(cep semcep_cep)
