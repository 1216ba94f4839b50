# Shaders on the command line, and OpenGL through the system's loader. NumPy is the oracle.
function(gl_test name)
  add_test(NAME ${name} COMMAND crosswarp_cli exec -- /usr/bin/python3 -B ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "CROSSWARP_TREE=${PROJECT_BINARY_DIR};CROSSWARP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()
gl_test(gles -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}")
gl_test(piglit-gl "${CMAKE_CURRENT_SOURCE_DIR}/piglit_gl.py" arb_compute_shader/)
set_tests_properties(gles piglit-gl PROPERTIES LABELS local)
