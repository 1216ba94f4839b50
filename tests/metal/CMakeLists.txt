# Metal's language and metal-cpp, driven as a user drives them. NumPy is the oracle.
add_test(NAME metal COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider
                            "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(metal PROPERTIES TIMEOUT 600 ENVIRONMENT "CROSSWARP_TREE=${PROJECT_BINARY_DIR}")
