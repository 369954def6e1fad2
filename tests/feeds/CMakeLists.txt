semcep_tests(feeds semcep_connectors)
