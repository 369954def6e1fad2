find_package(Boost 1.81 REQUIRED)
find_package(FastFloat REQUIRED)

add_executable(floor floor.cpp)
target_link_libraries(floor PRIVATE Boost::headers FastFloat::fast_float)

pkg_check_modules(serd REQUIRED IMPORTED_TARGET serd-0)
add_executable(serd_floor serd_floor.cpp)
target_link_libraries(serd_floor PRIVATE PkgConfig::serd)
