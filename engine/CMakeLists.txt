find_package(Boost 1.81 REQUIRED)
semcep_folder(engine USES rdf sparql patterns kb planner enrichment cep connectors LIBRARIES Boost::headers)
