cw_test_suite(LIBRARIES crosswarp_halide DATA project)
# External stages are found among the program's own symbols.
set_target_properties(test-pipeline PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(test-pipeline PRIVATE png jpeg)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_link_libraries(test-pipeline PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/stored/version-1.o")
endif()

# A process has one device for its pipelines, so the GPU tests run once more for each.
foreach(device cpu vulkan cuda)
  add_test(NAME pipeline-${device} COMMAND test-pipeline --gtest_brief=1 --gtest_filter=OnGpu*)
  set_tests_properties(pipeline-${device} PROPERTIES ENVIRONMENT CROSSWARP_DEVICE=${device} TIMEOUT 600)
endforeach()
set_property(TEST pipeline PROPERTY ENVIRONMENT GTEST_FILTER=-OnGpu*)
