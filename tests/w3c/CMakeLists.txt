find_package(Boost 1.81 REQUIRED)
semcep_tests(w3c semcep_kb Boost::headers)
