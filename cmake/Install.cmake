# What `cmake --install` puts where. The target semcep_installable builds all of it and nothing else.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR})
add_custom_target(semcep_installable)

add_dependencies(semcep_installable semcep_shared)
install(TARGETS semcep_shared EXPORT semcep INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY engine/include/ TYPE INCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/semcep)
install(EXPORT semcep NAMESPACE semcep:: FILE semcepConfig.cmake DESTINATION ${package})
write_basic_package_version_file(semcepConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/semcepConfigVersion.cmake DESTINATION ${package})

# Its paths start from the file itself, since the prefix may be chosen as late as the installation.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/semcep.pc.in semcep.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/semcep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(SEMCEP_PROGRAM)
  add_dependencies(semcep_installable semcep)
  install(TARGETS semcep)
  # As in the checkout, so that the links between the pages hold. Inside another project, DOCDIR is not ours.
  set(documents ${data}/doc/semcep)
  install(FILES README.md LICENSE DESTINATION ${documents})
  install(DIRECTORY docs examples DESTINATION ${documents} PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
endif()

if(TARGET semcep_manual)
  add_dependencies(semcep_installable semcep_manual)
  set(manual ${PROJECT_BINARY_DIR}/cli)
  install(FILES ${manual}/semcep.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${manual}/semcep.bash DESTINATION ${data}/bash-completion/completions RENAME semcep)
  install(FILES ${manual}/_semcep DESTINATION ${data}/zsh/site-functions)
  install(FILES ${manual}/semcep.fish DESTINATION ${data}/fish/vendor_completions.d)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/debian/Package.cmake)
endif()
