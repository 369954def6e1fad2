# The workloads must find as many matches as the independent count. Nothing is judged by time.
add_test(NAME bench COMMAND ${PROJECT_SOURCE_DIR}/bench/run --build ${PROJECT_BINARY_DIR} --ticks 100000
                            --rounds 1 --no-targets --part floor windows many wide threads latency memory
                            --plot ${CMAKE_CURRENT_BINARY_DIR}/speed.svg)
add_test(NAME bench_load COMMAND ${PROJECT_SOURCE_DIR}/bench/load --build ${PROJECT_BINARY_DIR} --triples 20000
                                 --rounds 1 --no-targets)
add_test(NAME bench_ontology COMMAND ${PROJECT_SOURCE_DIR}/bench/ontology --build ${PROJECT_BINARY_DIR}
                                     --events 50000 --hermit-events 0 --rounds 1 --no-targets)
add_test(NAME bench_scaling COMMAND ${PROJECT_SOURCE_DIR}/bench/scaling --build ${PROJECT_BINARY_DIR} --ticks 5000
                                    --rounds 1 --no-targets)
add_test(NAME bench_queries COMMAND ${PROJECT_SOURCE_DIR}/bench/queries --build ${PROJECT_BINARY_DIR}
                                    --events 25000 --ticks 100000 --rounds 1 --no-targets --part growth floor)
semcep_script_test(bench_clear clear_test.py)
add_test(NAME bench_rules COMMAND ${PROJECT_SOURCE_DIR}/bench/rules --build ${PROJECT_BINARY_DIR} --points 2000
                                  --facts 4 --rounds 1 --no-targets)
