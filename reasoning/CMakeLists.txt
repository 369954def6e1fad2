find_package(Boost 1.81 REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
semcep_folder(reasoning USES sparql patterns kb LIBRARIES Boost::headers PkgConfig::xxhash ${CMAKE_DL_LIBS})
