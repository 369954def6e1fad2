find_package(Boost 1.81 REQUIRED)
semcep_folder(cep USES patterns sparql LIBRARIES Boost::headers)
