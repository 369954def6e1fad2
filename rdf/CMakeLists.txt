pkg_check_modules(serd REQUIRED IMPORTED_TARGET serd-0)
semcep_folder(rdf LIBRARIES PkgConfig::serd)
