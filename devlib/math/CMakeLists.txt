file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# Every rounding is spelt out in the source, so nothing may be contracted.
cw_device_library(kMathLibraryBytes SOURCES ${sources}
  OPTIONS -std=c++20 -ffreestanding -fbuiltin -fno-exceptions -fno-math-errno -ffp-contract=off
          -fno-convergent-functions)
