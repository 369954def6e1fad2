find_package(CLI11 REQUIRED)
semcep_folder(cli USES engine server LIBRARIES CLI11::CLI11)
# CLI11 runs once, for microseconds, and is slow to optimise.
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON
                                                   COMPILE_DEFINITIONS SEMCEP_VERSION="${PROJECT_VERSION}")

add_executable(semcep main.cpp)
target_link_libraries(semcep PRIVATE semcep_cli)
set_target_properties(semcep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS semcep)
