# crosswarp-nvcc and the CUDA runtime, driven as a user drives them.
add_test(NAME cuda COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider
                           "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(cuda PROPERTIES TIMEOUT 600 LABELS local
                                     ENVIRONMENT "CROSSWARP_TREE=${PROJECT_BINARY_DIR}")
