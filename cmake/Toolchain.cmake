# Flags and output folders shared by every target. The build tree has the install tree's layout.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

# Arithmetic on the host means the same on both processors.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  string(APPEND CMAKE_CXX_FLAGS " -fsigned-char -ffp-contract=off")
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror
                    -ffunction-sections -fdata-sections -fno-semantic-interposition)
add_link_options(-fuse-ld=lld-22 LINKER:--gc-sections LINKER:--as-needed)

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let checkouts in different folders share results.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_PCH_EXTSUM=1
      CCACHE_SLOPPINESS=pch_defines,time_macros "${CCACHE}")
endif()
