# A project of its own: cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=$PWD/build
cmake_minimum_required(VERSION 3.16)
project(CrosswarpExamples LANGUAGES CXX)

find_package(Crosswarp 0.1 REQUIRED)

add_executable(vector_add vector_add.cpp)
target_link_libraries(vector_add PRIVATE Crosswarp::crosswarp)

find_package(PNG REQUIRED)
add_executable(sharpen sharpen.cpp)
target_compile_definitions(sharpen PRIVATE HALIDE_NO_JPEG)
target_link_libraries(sharpen PRIVATE Crosswarp::halide PNG::PNG)
