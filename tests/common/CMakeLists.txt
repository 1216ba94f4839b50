file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cw_test_common STATIC ${sources})
target_include_directories(cw_test_common PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(cw_test_common PUBLIC cw_internals crosswarp GTest::gmock GTest::gtest)
# Optimising GoogleTest's macros takes most of a test's compile time, and gains nothing.
target_compile_options(cw_test_common PUBLIC -O0)
