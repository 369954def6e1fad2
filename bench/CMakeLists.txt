find_package(Boost 1.81 REQUIRED)
find_package(FastFloat REQUIRED)

add_executable(floor floor.cpp)
target_link_libraries(floor PRIVATE Boost::headers FastFloat::fast_float)

pkg_check_modules(serd REQUIRED IMPORTED_TARGET serd-0)
add_executable(serd_floor serd_floor.cpp)
target_link_libraries(serd_floor PRIVATE PkgConfig::serd)

add_executable(count_matches count_matches.cpp)
target_link_libraries(count_matches PRIVATE semcep_engine)

add_executable(pipe_latency pipe_latency.cpp)

add_executable(orders orders.cpp)
target_link_libraries(orders PRIVATE fmt::fmt)

pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
add_executable(kafka_floor kafka_floor.cpp)
target_link_libraries(kafka_floor PRIVATE PkgConfig::rdkafka)
