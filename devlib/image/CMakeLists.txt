cw_device_library(kImageLibraryBytes SOURCES operations.cpp
  OPTIONS -std=c++20 -ffreestanding -fno-exceptions -fno-math-errno -ffp-contract=off
          -fno-convergent-functions -fno-strict-aliasing -fno-jump-tables
          -Wno-bitwise-instead-of-logical "-I${PROJECT_SOURCE_DIR}/src")
