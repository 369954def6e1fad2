cmake_minimum_required(VERSION 3.25)

# Inside another project, how to build is that project's choice.
if(NOT DEFINED PROJECT_NAME)
  find_program(CCACHE ccache)
  if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER AND NOT DEFINED ENV{CMAKE_CXX_COMPILER_LAUNCHER})
    # Paths relative to the checkout let every clone share one cache.
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR} ${CCACHE})
  endif()
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo")
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of a Release build")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

project(semcep VERSION 0.1.0 DESCRIPTION "Semantic complex event processing" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/Options.cmake)

# g++ 12 reports -Wrestrict for correct uses of std::string (GCC bug 105329).
add_compile_options(-Wall -Wextra $<$<BOOL:${SEMCEP_WERROR}>:-Werror> -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# The folders can be linked into a shared library, at no cost to calls between them.
add_compile_options(-fPIC $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
include(cmake/Sanitizers.cmake)
include(cmake/Folders.cmake)

foreach(folder model rdf sparql patterns kb planner enrichment cep reasoning connectors engine)
  add_subdirectory(${folder})
endforeach()
include(cmake/Library.cmake)

if(SEMCEP_SERVER)
  add_subdirectory(server)
endif()
if(SEMCEP_PROGRAM)
  add_subdirectory(cli)
endif()
if(SEMCEP_PYTHON)
  add_subdirectory(bindings/python)
endif()
add_subdirectory(bindings/flink)
if(SEMCEP_INSTALL)
  include(cmake/Install.cmake)
endif()

if(SEMCEP_TESTS)
  add_subdirectory(bench)
  enable_testing()
  add_subdirectory(tests)
endif()
