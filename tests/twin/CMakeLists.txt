semcep_tests(twin semcep_engine)
target_sources(twin_tests PRIVATE ../embed/fronts.cpp)
# Unlike other tests, this one spends its time in its own brute force.
target_compile_options(twin_tests PRIVATE -O1)
set_target_properties(twin_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
semcep_sanitized_seeds(twin 833)
