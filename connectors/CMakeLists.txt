find_package(CURL 7.85 REQUIRED)
find_package(date REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_package(wslay REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)

# A connector is built either from its own sources or from its stand-in.
set(clients "")
set(left_out "")
if(SEMCEP_MQTT)
  pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET libmosquitto>=2.0)
  list(APPEND clients PkgConfig::mosquitto)
  list(APPEND left_out absent/mqtt.cpp)
else()
  list(APPEND left_out delivery/mqtt*.cpp network/mqtt*.cpp transports/mqtt*.cpp)
endif()
if(SEMCEP_KAFKA)
  pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.0)
  list(APPEND clients PkgConfig::rdkafka)
  list(APPEND left_out absent/kafka.cpp)
else()
  list(APPEND left_out kafka/*.cpp)
endif()

semcep_folder(connectors USES rdf LIBRARIES date::date-tz simdjson::simdjson TBB::tbb PkgConfig::xxhash
              CURL::libcurl OpenSSL::Crypto ${clients} wslay WITHOUT ${left_out})
set_source_files_properties(network/transfer.cpp PROPERTIES COMPILE_DEFINITIONS SEMCEP_VERSION="${PROJECT_VERSION}")
if(SEMCEP_SANITIZER STREQUAL "thread")
  # The inline half of TBB would be seen without the half that orders it.
  set_source_files_properties(threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
                              COMPILE_DEFINITIONS SEMCEP_TSAN SKIP_PRECOMPILE_HEADERS ON)
endif()
