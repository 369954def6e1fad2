# Rearranges the staged files where Debian's conventions differ from those of `cmake --install`.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

file(COPY ${CMAKE_CURRENT_LIST_DIR}/copyright DESTINATION ${share}/doc/${CPACK_PACKAGE_NAME} NO_SOURCE_PERMISSIONS)
if(EXISTS ${share}/man)
  execute_process(COMMAND gzip -9n ${share}/man/man1/semcep.1 COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()
