find_package(date REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
semcep_folder(connectors USES rdf LIBRARIES date::date-tz simdjson::simdjson TBB::tbb)
