semcep_folder(planner USES patterns sparql)
