pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
find_package(OpenSSL REQUIRED)
semcep_folder(server USES engine LIBRARIES PkgConfig::httplib OpenSSL::SSL OpenSSL::Crypto)

file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} page/* openapi.json)
list(JOIN assets "," assets_text)
add_custom_command(
  OUTPUT assets.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DFILES=${assets_text} -DOUTPUT=assets.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${assets} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  COMMENT "Embedding the page")
target_sources(semcep_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
