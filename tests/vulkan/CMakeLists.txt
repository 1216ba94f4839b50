cw_test_suite()

# The back ends' behaviour tests once more, under Vulkan's validation layer.
add_test(NAME vulkan-validation COMMAND test-backend --gtest_brief=1 --gtest_filter=*vulkan*)
set_tests_properties(vulkan-validation PROPERTIES
  ENVIRONMENT "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
  FAIL_REGULAR_EXPRESSION "Validation (Error|Warning|Performance)" TIMEOUT 600)
