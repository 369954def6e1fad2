# `cpack` makes one Debian package of all that is installed; see scripts/package.
set(CPACK_PACKAGE_CONTACT "The semcep project" CACHE STRING "The package's maintainer, as: Name <address>")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME semcep)
if(NOT (SEMCEP_KAFKA AND SEMCEP_MQTT AND SEMCEP_SERVER))
  set(CPACK_PACKAGE_NAME semcep-edge)
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS semcep)
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds patterns in event streams with a knowledge graph")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"semcep detects sequences and other patterns of events whose conditions are
SPARQL over RDF knowledge. It also runs windowed queries and rules.

This package has the program, the C++ library with its header, the manual
and the examples.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is opened at run time: time zones, the certificates of TLS, and libclingo.
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, gringo")

set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Layout.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
