find_package(Boost 1.81 REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
semcep_folder(engine USES rdf sparql patterns kb planner enrichment cep reasoning connectors
              LIBRARIES Boost::headers PkgConfig::xxhash WITHOUT embed/*.cpp)

# The implementation of <semcep/semcep.h>. The rest of the engine does not see that header.
file(GLOB_RECURSE embed CONFIGURE_DEPENDS embed/*.cpp)
add_library(semcep_embed OBJECT ${embed})
target_include_directories(semcep_embed PRIVATE include)
target_compile_definitions(semcep_embed PRIVATE SEMCEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(semcep_embed PRIVATE semcep_model Boost::headers)
semcep_precompile(semcep_embed library_headers)
target_sources(semcep_engine PRIVATE $<TARGET_OBJECTS:semcep_embed>)
