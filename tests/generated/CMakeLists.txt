find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(copy "${PROJECT_BINARY_DIR}/share/crosswarp-tests/generated")
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" kernelgen/*.py)
foreach(file IN ITEMS run ${files})
  configure_file("${file}" "${copy}/${file}" COPYONLY)
endforeach()

add_test(NAME generated COMMAND Python3::Interpreter "${copy}/run")
set_tests_properties(generated PROPERTIES TIMEOUT 600)
