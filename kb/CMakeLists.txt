pkg_check_modules(lmdb REQUIRED IMPORTED_TARGET lmdb)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
semcep_folder(kb USES rdf sparql LIBRARIES PkgConfig::lmdb PkgConfig::xxhash)
