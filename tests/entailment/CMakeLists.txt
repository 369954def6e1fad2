semcep_tests(entailment semcep_kb)
