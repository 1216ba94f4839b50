cmake_minimum_required(VERSION 3.18)
project(Example LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
message(STATUS "Toolkit: ${CUDAToolkit_BIN_DIR}")

add_library(scale STATIC scale.cu)
add_executable(program main.cu host.cc)
set_target_properties(scale program PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 20
                                               CUDA_ARCHITECTURES "75;90")
target_link_libraries(program PRIVATE scale CUDA::cudart)
