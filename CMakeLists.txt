cmake_minimum_required(VERSION 3.25)
project(Crosswarp VERSION 0.1.0 LANGUAGES C CXX)

option(CROSSWARP_TESTS "Build the tests and the benchmark" ON)

include(cmake/Toolchain.cmake)
include(cmake/Llvm.cmake)
include(cmake/Components.cmake)
include(cmake/DeviceLibrary.cmake)

add_subdirectory(devlib/image)
add_subdirectory(devlib/cuda)
add_subdirectory(devlib/math)
add_subdirectory(devlib/opencl)
add_subdirectory(devlib/ptx)
add_subdirectory(devlib/pipeline)
add_subdirectory(src)
include(cmake/Package.cmake)

if(CROSSWARP_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
