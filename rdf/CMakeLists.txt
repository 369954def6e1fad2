pkg_check_modules(serd REQUIRED IMPORTED_TARGET serd-0)
pkg_check_modules(rdf_xml REQUIRED IMPORTED_TARGET raptor2 libxml-2.0 expat)
semcep_folder(rdf LIBRARIES PkgConfig::serd PkgConfig::rdf_xml)
