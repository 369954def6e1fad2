find_package(CURL 7.85 REQUIRED)
find_package(EXPAT REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(lmdb REQUIRED IMPORTED_TARGET lmdb)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
semcep_folder(kb USES rdf sparql
              LIBRARIES CURL::libcurl EXPAT::EXPAT simdjson::simdjson PkgConfig::lmdb PkgConfig::xxhash)
set_source_files_properties(endpoint/http.cpp PROPERTIES COMPILE_DEFINITIONS SEMCEP_VERSION="${PROJECT_VERSION}")
