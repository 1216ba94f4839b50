add_subdirectory(support)

add_subdirectory(ir)
add_subdirectory(frontend)
add_subdirectory(backend/cpu)
add_subdirectory(check)
add_subdirectory(backend/ptx)

add_subdirectory(runtime)
add_subdirectory(api/cpp)
add_subdirectory(api/cuda)
add_subdirectory(api/opencl)
add_subdirectory(tools)
add_subdirectory(tools/nvcc)
