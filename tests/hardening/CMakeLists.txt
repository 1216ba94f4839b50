# Unruly hosts, runaway sources and awkward files, driven as a user drives them.
add_test(NAME hardening COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider
                                "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(hardening PROPERTIES TIMEOUT 600 LABELS local
                                          ENVIRONMENT "CROSSWARP_TREE=${PROJECT_BINARY_DIR}")
