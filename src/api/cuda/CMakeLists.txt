# The CUDA runtime: a thin library over the core, and a static stub that opens it. Both lie in the
# toolkit's folder that devlib/cuda makes.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set(headers "${PROJECT_SOURCE_DIR}/devlib/cuda/include")

# Its own name keeps the loader from confusing it with NVIDIA's.
add_library(crosswarp_cudart SHARED ${sources})
set_target_properties(crosswarp_cudart PROPERTIES LINK_DEPENDS "${exports}"
                      LIBRARY_OUTPUT_DIRECTORY "${CUDA_TOOLKIT}/lib64" INSTALL_RPATH "$ORIGIN/../../..")
target_include_directories(crosswarp_cudart SYSTEM PRIVATE "${headers}")
target_link_libraries(crosswarp_cudart PRIVATE cw_internals crosswarp)
target_link_options(crosswarp_cudart PRIVATE "LINKER:--version-script=${exports}"
                    LINKER:-Bsymbolic-functions LINKER:--no-undefined LINKER:-z,nodelete)
file(CREATE_LINK libcrosswarp_cudart.so "${CUDA_TOOLKIT}/lib64/libcudart.so" SYMBOLIC)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${headers}/cuda_runtime_api.h")
file(STRINGS "${headers}/cuda_runtime_api.h" declarations REGEX "^(cudaError_t|const char\\*) cuda")
string(REGEX MATCHALL "cuda[A-Za-z0-9]+\\(" calls "${declarations}")
list(TRANSFORM calls REPLACE "\\(" "")
list(APPEND calls __crosswarpRegister __crosswarpRegisterRelocatable __crosswarpManaged
     __cudaRegisterFunction __cudaRegisterVar __cudaRegisterFatBinaryEnd __cudaUnregisterFatBinary
     __cudaPushCallConfiguration __cudaPopCallConfiguration)
list(TRANSFORM calls REPLACE ".+" "CALL(\\0)\n")
string(JOIN "" calls ${calls})
file(CONFIGURE OUTPUT calls.def CONTENT "${calls}")

add_library(cudart_static STATIC static/stub.c)
target_include_directories(cudart_static PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(cudart_static PRIVATE "RUNTIME=\"$<TARGET_FILE_NAME:crosswarp_cudart>\"")

# Every CUDA program is linked with this, so it holds what Clang's OpenMP code needs.
add_library(cudadevrt STATIC static/openmp.c)
set_target_properties(cudart_static cudadevrt PROPERTIES UNSANITIZED ON
                      ARCHIVE_OUTPUT_DIRECTORY "${CUDA_TOOLKIT}/lib64")
target_compile_options(cudadevrt PRIVATE -Wno-unused-parameter)
