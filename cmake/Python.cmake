# Finds the Python that the module is built for, and that runs the tests which need libraries.
# pip and -DDROVES_PYTHON name their own. Otherwise it is the first that has pandas, or the first.
if(Python_EXECUTABLE)
  set(DROVES_PYTHON ${Python_EXECUTABLE})
elseif(NOT DROVES_PYTHON)
  find_program(first_python NAMES python3 python NO_CACHE)
  set(DROVES_PYTHON ${first_python})
  foreach(candidate ${first_python} /usr/bin/python3)
    execute_process(RESULT_VARIABLE lacks OUTPUT_QUIET ERROR_QUIET COMMAND ${candidate} -c
      "import importlib.util as u; exit(not all(map(u.find_spec, ['pandas', 'tqdm'])))")
    if(lacks EQUAL 0)
      set(DROVES_PYTHON ${candidate})
      break()
    endif()
  endforeach()
endif()
