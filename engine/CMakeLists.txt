semcep_folder(engine USES rdf sparql patterns kb planner enrichment cep connectors)
