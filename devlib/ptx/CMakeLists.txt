cw_device_library(kPtxLibraryBytes SOURCES maths.cpp reports.cpp
  OPTIONS -std=c++20 -ffreestanding -fno-exceptions -ffp-contract=off -fno-convergent-functions
          -march=sm_70 --cuda-feature=+ptx70 "-I${PROJECT_SOURCE_DIR}/src" -DCW_FUSED=true)
