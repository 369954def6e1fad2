semcep_tests(rdf semcep_rdf)
