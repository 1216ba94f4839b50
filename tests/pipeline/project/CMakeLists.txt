# A project as a user of Halide would write it.
cmake_minimum_required(VERSION 3.25)
project(scale CXX)
find_package(Halide 21 REQUIRED)

add_halide_generator(scale.generator SOURCES generator.cpp)
add_halide_library(scale FROM scale.generator PARAMS gain=3)
add_halide_library(scale_gpu FROM scale.generator GENERATOR scale FEATURES opencl
                   AUTOSCHEDULER Halide::Mullapudi2016 SCHEDULE schedule)
# Any x86 processor has the second target's instructions, and few have the first's.
set(targets host)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(targets x86-64-linux-avx512_zen4 x86-64-linux-sse41 x86-64-linux)
endif()
add_halide_runtime(shared_runtime)
add_halide_library(lanes FROM scale::halide_generators::scale.generator GENERATOR lanes
                   NAMESPACE probe TARGETS ${targets} USE_RUNTIME shared_runtime)

add_executable(run run.cpp)
target_link_libraries(run PRIVATE scale scale_gpu lanes)
