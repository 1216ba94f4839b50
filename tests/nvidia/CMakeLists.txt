cw_test_suite()
