find_package(OpenCL REQUIRED)
cw_test_suite(LIBRARIES opencl_headers OpenCL::OpenCL "${SPIRV_TOOLS_ARCHIVE}"
              DEPENDS crosswarp_opencl DATA binaries)

# Kernels of the kinds that CPU implementations miscompile, and piglit's tests of the API.
function(piglit_test name)
  add_test(NAME ${name} COMMAND crosswarp_cli exec --
           /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/piglit_cl.py" ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "CROSSWARP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()
piglit_test(opencl-cases "${CMAKE_CURRENT_SOURCE_DIR}/cases")
# docs/opencl.md says why each of these fails.
piglit_test(piglit-api --group api --exclude
            cl-api-create-program-with-binary cl-api-get-command-queue-info cl-api-get-device-info
            cl-api-get-extension-function-address-for-platform)
if(CROSSWARP_SANITIZE) # cl-api-get-device-ids overruns its own list if there are several devices.
  set_property(TEST piglit-api APPEND PROPERTY ENVIRONMENT CROSSWARP_DEVICE=cpu)
endif()
