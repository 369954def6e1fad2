find_package(Boost 1.81 REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
semcep_folder(engine USES rdf sparql patterns kb planner enrichment cep reasoning connectors
              LIBRARIES Boost::headers PkgConfig::xxhash)
