find_package(Boost 1.81 REQUIRED)
semcep_folder(enrichment USES planner kb patterns sparql LIBRARIES Boost::headers)
