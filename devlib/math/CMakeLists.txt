file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# Every rounding is spelt out in the source, so nothing may be contracted.
set(options -std=c++20 -ffreestanding -fno-exceptions -fno-math-errno -ffp-contract=off
            -fno-convergent-functions)

cw_device_library(kUnfusedMathLibraryBytes SOURCES ${sources} OPTIONS ${options} -DCW_FUSED=false)
list(FILTER sources EXCLUDE REGEX "/fma\\.cpp$")
cw_device_library(kMathLibraryBytes SOURCES ${sources} OPTIONS ${options} -DCW_FUSED=true)
