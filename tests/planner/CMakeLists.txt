semcep_tests(planner semcep_planner)
