foreach(name mqtt web lines)
  semcep_script_test(live_${name} ${name}_test.py)
endforeach()
