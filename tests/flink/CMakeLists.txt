# A sanitized library cannot be loaded into Java. Debian's Kafka client is installed for Debian's Python alone.
if(TARGET semcep_jni AND NOT SEMCEP_SANITIZER)
  add_test(NAME flink COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/flink_test.py)
  set_tests_properties(flink PROPERTIES ENVIRONMENT
    "SEMCEP=$<TARGET_FILE:semcep>;SEMCEP_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endif()
