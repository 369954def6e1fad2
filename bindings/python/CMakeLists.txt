find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(semcep_python MODULE WITH_SOABI ${sources})
target_link_libraries(semcep_python PRIVATE semcep_static pybind11::headers)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
target_link_options(semcep_python PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
set_target_properties(semcep_python PROPERTIES OUTPUT_NAME _native CXX_VISIBILITY_PRESET hidden
                      LINK_DEPENDS ${exports})

if(SKBUILD)
  install(TARGETS semcep_python LIBRARY DESTINATION semcep COMPONENT python)
  return()
endif()

# With PYTHONPATH=build/python, the package can be used without being installed.
set(package ${PROJECT_BINARY_DIR}/python/semcep)
set_target_properties(semcep_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/semcep semcep/*.py)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/semcep/${module} ${package}/${module} SYMBOLIC)
endforeach()

# build/python/run is a Python that has this package, pandas and pyarrow.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/python/run CONTENT "#!/bin/sh
export PYTHON='${Python_EXECUTABLE}' PYTHONPATH='${PROJECT_BINARY_DIR}/python'\${PYTHONPATH:+:$PYTHONPATH}
exec '${PROJECT_SOURCE_DIR}/scripts/python-env' \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
