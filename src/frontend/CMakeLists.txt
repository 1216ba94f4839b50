cw_component(LLVM USES frontend/clang frontend/cuda frontend/glsl frontend/metal
             frontend/opencl ir support)
add_subdirectory(clang)
add_subdirectory(cuda)
add_subdirectory(glsl)
add_subdirectory(metal)
add_subdirectory(opencl)
add_subdirectory(spirv)
