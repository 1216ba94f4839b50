find_program(FILECHECK FileCheck PATHS "${LLVM_TOOLS_DIR}" NO_DEFAULT_PATH REQUIRED)
add_test(NAME ptx COMMAND /usr/bin/python3 -B -m pytest -q -rs -p no:cacheprovider
                          "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(ptx PROPERTIES TIMEOUT 600 LABELS local
                     ENVIRONMENT "CROSSWARP=$<TARGET_FILE:crosswarp_cli>;FILECHECK=${FILECHECK}")
