find_package(date REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
semcep_folder(connectors USES rdf LIBRARIES date::date-tz simdjson::simdjson TBB::tbb PkgConfig::xxhash)
if(SEMCEP_SANITIZER STREQUAL "thread")
  # The inline half of TBB would be seen without the half that orders it.
  set_source_files_properties(threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
                              COMPILE_DEFINITIONS SEMCEP_TSAN SKIP_PRECOMPILE_HEADERS ON)
endif()
