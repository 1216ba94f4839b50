find_library(MPFR mpfr REQUIRED)
cw_test_suite(LIBRARIES "${MPFR}")
