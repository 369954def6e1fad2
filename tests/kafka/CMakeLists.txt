# Debian's Kafka client is installed for Debian's Python alone.
add_test(NAME kafka COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/kafka_test.py)
set_tests_properties(kafka PROPERTIES
  ENVIRONMENT "SEMCEP=$<TARGET_FILE:semcep>;SEMCEP_SANITIZER=${SEMCEP_SANITIZER};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
