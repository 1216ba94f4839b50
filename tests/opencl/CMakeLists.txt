find_package(OpenCL REQUIRED)
cw_test_suite(LIBRARIES opencl_headers OpenCL::OpenCL DEPENDS crosswarp_opencl)
