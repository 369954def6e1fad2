# Other builds compile these. They are named here so that the linter knows their flags.
file(GLOB elsewhere CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*/absent/*.cpp ${PROJECT_SOURCE_DIR}/examples/embedding/*.cpp)
add_library(built_elsewhere OBJECT EXCLUDE_FROM_ALL ${elsewhere})
target_link_libraries(built_elsewhere PRIVATE semcep_static)

if(NOT SEMCEP_SANITIZER)
  semcep_script_test(manual manual_test.py)
endif()
if(SEMCEP_INSTALL AND CMAKE_BUILD_TYPE STREQUAL "Release")
  semcep_script_test(packaging packaging_test.py)
endif()
