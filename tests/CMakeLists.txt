find_package(GTest REQUIRED)

# cw_test_suite([LLVM] [LIBRARIES library...] [DEPENDS target...] [DATA file-or-folder...])
#
# Builds the current folder's sources into the GoogleTest program bin/test-<folder>, which ctest
# runs as <folder>. LLVM lets them include LLVM's headers; its code stays hidden in the core.
# DEPENDS names what the suite runs or loads. DATA is copied to where dataPath() finds it.
function(cw_test_suite)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "LLVM" "" "LIBRARIES;DEPENDS;DATA")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME suite)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)

  foreach(item IN LISTS ARG_DATA)
    set(files "${item}")
    if(IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/${item}")
      file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${item}/*")
    endif()
    foreach(file IN LISTS files)
      configure_file("${file}" "${PROJECT_BINARY_DIR}/share/crosswarp-tests/${suite}/${file}" COPYONLY)
    endforeach()
  endforeach()

  add_executable(test-${suite} ${sources})
  target_link_libraries(test-${suite} PRIVATE cw_test_common ${ARG_LIBRARIES}
                                              $<$<BOOL:${ARG_LLVM}>:llvm_headers>)
  cw_use_precompiled_header(test-${suite} tests)
  if(ARG_DEPENDS)
    add_dependencies(test-${suite} ${ARG_DEPENDS})
  endif()
  add_test(NAME ${suite} COMMAND test-${suite} --gtest_brief=1)
  set_tests_properties(${suite} PROPERTIES TIMEOUT 600 LABELS program)
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    set_tests_properties(${suite} PROPERTIES TIMEOUT 3600 ENVIRONMENT CW_EMULATED=1)
  endif()
endfunction()

# Each folder with a CMakeLists.txt is a suite.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
