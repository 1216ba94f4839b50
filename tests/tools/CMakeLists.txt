# The command line and the installed tree, driven as a user drives them. NumPy and Pillow are the
# oracles, so this is Debian's Python, which has them.
add_test(NAME tools COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider
                            "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(tools PROPERTIES TIMEOUT 600 LABELS local
                                      ENVIRONMENT "CROSSWARP_TREE=${PROJECT_BINARY_DIR}")
