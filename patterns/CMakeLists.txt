find_package(Boost 1.81 REQUIRED)
semcep_folder(patterns USES sparql LIBRARIES Boost::headers)
