foreach(part programs events knowledge decompression)
  semcep_script_test(limits_${part} ${part}_test.py)
endforeach()
