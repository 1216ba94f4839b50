# A project as a user of Halide would write it.
cmake_minimum_required(VERSION 3.25)
project(scale CXX)
find_package(Halide 21 REQUIRED)

add_halide_generator(scale.generator SOURCES generator.cpp)
add_halide_library(scale FROM scale.generator PARAMS gain=3)
add_halide_library(scale_gpu FROM scale.generator GENERATOR scale FEATURES opencl
                   AUTOSCHEDULER Halide::Mullapudi2016 SCHEDULE schedule)

add_executable(run run.cpp)
target_link_libraries(run PRIVATE scale scale_gpu)
