# The installable client driver: a thin library over the core, and the file that names it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# Every version's calls, without warnings for those that a later one deprecates.
add_library(opencl_headers INTERFACE)
target_compile_definitions(opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  target_compile_definitions(opencl_headers INTERFACE CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

add_library(crosswarp_opencl MODULE ${sources})
set_target_properties(crosswarp_opencl PROPERTIES LINK_DEPENDS "${exports}")
target_link_libraries(crosswarp_opencl PRIVATE cw_internals crosswarp opencl_headers)
# The core's threads call back into this library, so it too is never unloaded.
target_link_options(crosswarp_opencl PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--no-undefined LINKER:-z,nodelete)

file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/etc/OpenCL/vendors/crosswarp.icd"
     CONTENT "$<TARGET_FILE:crosswarp_opencl>\n")
