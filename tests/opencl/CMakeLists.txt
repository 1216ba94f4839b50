find_package(OpenCL REQUIRED)
cw_test_suite(LIBRARIES opencl_headers OpenCL::OpenCL DEPENDS crosswarp_opencl DATA binaries)

# Kernels of the kinds that CPU implementations miscompile, and piglit's tests of the API.
function(piglit_test name)
  add_test(NAME ${name} COMMAND crosswarp_cli exec --device cpu --
           /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/piglit_cl.py" ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "CROSSWARP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()
piglit_test(opencl-cases "${CMAKE_CURRENT_SOURCE_DIR}/cases")
