# The workloads must find as many matches as the independent count. Nothing is judged by time.
add_test(NAME bench COMMAND ${PROJECT_SOURCE_DIR}/bench/run --build ${PROJECT_BINARY_DIR} --ticks 100000
                            --rounds 1 --no-targets)
