semcep_tests(sparql semcep_sparql)
