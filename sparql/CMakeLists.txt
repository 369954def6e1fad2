find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
semcep_folder(sparql LIBRARIES Boost::headers OpenSSL::Crypto PkgConfig::RE2)
