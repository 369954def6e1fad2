# semcep_folder(name [USES folder...] [LIBRARIES target...] [WITHOUT source...])
#
# Makes the library semcep_<name> from the sources of the current folder. It may include its own
# headers, those of model/ and those of the folders that it USES; anything else stops the build.
# WITHOUT has patterns, as for file(GLOB_RECURSE), of sources to leave out.
function(semcep_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 folder "" "" "USES;LIBRARIES;WITHOUT")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

  set(allowed ${name} model ${folder_USES})
  list(REMOVE_DUPLICATES allowed)
  list(JOIN allowed "," allowed_text)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DALLOWED=${allowed_text} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${sources} ${headers}
    COMMENT "Checking the includes of ${name}/")

  foreach(pattern ${folder_WITHOUT})
    file(GLOB_RECURSE left_out ${pattern})
    list(REMOVE_ITEM sources ${left_out})
  endforeach()
  add_library(semcep_${name} STATIC ${sources} includes.checked)
  target_include_directories(semcep_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  semcep_precompile(semcep_${name} library_headers)
  list(REMOVE_ITEM allowed ${name})
  if(NOT SEMCEP_SERVER)
    list(REMOVE_ITEM allowed server)
  endif()
  list(TRANSFORM allowed PREPEND semcep_)
  target_link_libraries(semcep_${name} PUBLIC ${allowed} fmt::fmt Threads::Threads PRIVATE ${folder_LIBRARIES})
endfunction()
