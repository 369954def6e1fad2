find_package(CLI11 REQUIRED)
if(SEMCEP_SERVER)
  set(left_out absent/serve.cpp)
else()
  set(left_out serve_command.cpp)
endif()
semcep_folder(cli USES engine server LIBRARIES CLI11::CLI11 WITHOUT ${left_out})
# CLI11 runs once, for microseconds, and is slow to optimise.
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON
                                                   COMPILE_DEFINITIONS SEMCEP_VERSION="${PROJECT_VERSION}")

add_executable(semcep main.cpp)
target_link_libraries(semcep PRIVATE semcep_cli)
set_target_properties(semcep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The man page and the completions are written by a program, which a build for another machine cannot run.
if(NOT SEMCEP_SANITIZER AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  add_executable(semcep_write_manual manual/main.cpp)
  target_link_libraries(semcep_write_manual PRIVATE semcep_cli)
  target_compile_definitions(semcep_write_manual PRIVATE SEMCEP_VERSION="${PROJECT_VERSION}")
  set(manual semcep.1 semcep.bash _semcep semcep.fish)
  add_custom_command(OUTPUT ${manual} COMMAND semcep_write_manual DEPENDS semcep_write_manual
                     COMMENT "Writing the man page and the completions")
  add_custom_target(semcep_manual ALL DEPENDS ${manual})
endif()
