cw_component(LLVM USES frontend/clang frontend/opencl ir support)
add_subdirectory(clang)
add_subdirectory(opencl)
