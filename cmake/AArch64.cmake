# The toolchain file of `./dev aarch64`, which unpacks Debian's arm64 packages into the sysroot.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
cmake_path(SET CMAKE_SYSROOT NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../build-aarch64/sysroot")
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld-22)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64-static -L "${CMAKE_SYSROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# For the commands that call Clang themselves.
set(TARGET_SYSTEM_FLAGS --target=${CMAKE_CXX_COMPILER_TARGET} "--sysroot=${CMAKE_SYSROOT}")

set(LLVM_CONFIG "${CMAKE_SYSROOT}/usr/lib/llvm-22/bin/llvm-config")
set(LLVM_TOOLS_DIR /usr/lib/llvm-22/bin)
