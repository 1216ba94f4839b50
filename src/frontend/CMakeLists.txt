cw_component(LLVM USES frontend/clang frontend/cuda frontend/opencl ir support)
add_subdirectory(clang)
add_subdirectory(cuda)
add_subdirectory(opencl)
