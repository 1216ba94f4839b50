# A plain OpenCL program, which links nothing of Crosswarp's.
find_package(OpenCL REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(crosswarp-bench ${sources})
target_compile_definitions(crosswarp-bench PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(crosswarp-bench PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
# Intel's runtime brings a newer libstdc++, which it can load only if the program has loaded none.
target_link_options(crosswarp-bench PRIVATE -static-libstdc++ -static-libgcc)

# All that a run needs is in the build tree, OpenCL's loader too, so that the tree can be moved.
set(data share/crosswarp-bench)
set_target_properties(crosswarp-bench PROPERTIES INSTALL_RPATH "$ORIGIN/../${data}")
configure_file("${OpenCL_LIBRARY}" "${PROJECT_BINARY_DIR}/${data}/libOpenCL.so.1" COPYONLY)
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" kernels/*.cl driver/*.py)
foreach(file IN ITEMS run ${files})
  configure_file("${file}" "${PROJECT_BINARY_DIR}/${data}/${file}" COPYONLY)
endforeach()
