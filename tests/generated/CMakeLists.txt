find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(copy "${PROJECT_BINARY_DIR}/share/crosswarp-tests/generated")
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" kernelgen/*.py)
foreach(file IN ITEMS run ${files})
  configure_file("${file}" "${copy}/${file}" COPYONLY)
endforeach()

add_test(NAME generated COMMAND Python3::Interpreter "${copy}/run")
add_test(NAME generated-coarsened COMMAND Python3::Interpreter "${copy}/run" 1-12,251 --targets vulkan)
set_tests_properties(generated generated-coarsened PROPERTIES TIMEOUT 600)
set_tests_properties(generated-coarsened PROPERTIES ENVIRONMENT CROSSWARP_COARSEN=1)
