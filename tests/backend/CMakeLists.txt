cw_test_suite(DATA kernels)
