# The Python package, used as a user uses it. NumPy is the oracle.
if(TARGET crosswarp_python)
  add_test(NAME python COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider
                               "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(python PROPERTIES TIMEOUT 600 LABELS local
                                         ENVIRONMENT "CROSSWARP_TREE=${PROJECT_BINARY_DIR}")
endif()
