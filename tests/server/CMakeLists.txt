semcep_script_test(server_api api_test.py)
semcep_script_test(server_connectors connectors_test.py)
semcep_script_test(server_guards guards_test.py)
semcep_script_test(server_lifecycle lifecycle_test.py)
semcep_script_test(server_queries queries_test.py)
semcep_script_test(server_subscribers subscribers_test.py)
semcep_script_test(server_why why_test.py)
if(NOT SEMCEP_SANITIZER)
  semcep_script_test(server_page page_test.py)
  # Debian's Kafka client is installed for Debian's Python alone.
  add_test(NAME server_kafka COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/kafka_test.py)
  set_tests_properties(server_kafka PROPERTIES
    ENVIRONMENT "SEMCEP=$<TARGET_FILE:semcep>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endif()
