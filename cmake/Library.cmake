# The public library, <semcep/semcep.h>, whose implementation is engine/embed/.
#
#   semcep::semcep   libsemcep.so, which shows its users that header and nothing else
#   semcep_static    the same for the bindings and the tests, which link the folders themselves

add_library(semcep_static INTERFACE)
target_include_directories(semcep_static INTERFACE ${PROJECT_SOURCE_DIR}/engine/include)
target_link_libraries(semcep_static INTERFACE semcep_engine)

# Starting from these objects, the linker takes from the folders only what the header can reach.
add_library(semcep_shared SHARED $<TARGET_OBJECTS:semcep_embed>)
add_library(semcep::semcep ALIAS semcep_shared)
target_link_libraries(semcep_shared PRIVATE semcep_engine)
target_include_directories(semcep_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/engine/include>)
target_compile_features(semcep_shared INTERFACE cxx_std_20)

set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
# It is never unloaded, as the process keeps its handlers of signals.
target_link_options(semcep_shared PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed LINKER:-z,nodelete)
if(NOT SEMCEP_SANITIZER) # whose runtime comes with the program
  target_link_options(semcep_shared PRIVATE LINKER:--no-undefined)
endif()
# SOVERSION changes with the header's inline namespace.
set_target_properties(semcep_shared PROPERTIES OUTPUT_NAME semcep EXPORT_NAME semcep SOVERSION 1
                      LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})
