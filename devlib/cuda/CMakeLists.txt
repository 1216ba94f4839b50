# lib/crosswarp/cuda is laid out as NVIDIA's toolkit is, so that build systems take it as one.
set(CUDA_TOOLKIT "${PROJECT_BINARY_DIR}/lib/crosswarp/cuda")
set(CUDA_TOOLKIT "${CUDA_TOOLKIT}" PARENT_SCOPE)
file(MAKE_DIRECTORY "${CUDA_TOOLKIT}/bin" "${CUDA_TOOLKIT}/lib64" "${CUDA_TOOLKIT}/nvvm/libdevice")
file(CREATE_LINK ../../../../bin/crosswarp-nvcc "${CUDA_TOOLKIT}/bin/nvcc" SYMBOLIC)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" include/*)
foreach(header IN LISTS headers)
  configure_file("${header}" "${CUDA_TOOLKIT}/${header}" COPYONLY)
endforeach()

# Headers that are only other names for one of ours.
function(alias_headers header)
  foreach(alias IN LISTS ARGN)
    file(CONFIGURE OUTPUT "${CUDA_TOOLKIT}/include/${alias}" CONTENT "#include <${header}>\n")
  endforeach()
endfunction()
alias_headers(cuda_runtime.h
  builtin_types.h channel_descriptor.h common_functions.h cuda_profiler_api.h cuda_surface_types.h
  cuda_texture_types.h device_atomic_functions.h device_functions.h device_launch_parameters.h
  device_types.h driver_functions.h math_functions.h sm_20_atomic_functions.h sm_20_intrinsics.h
  sm_30_intrinsics.h sm_32_intrinsics.h sm_35_intrinsics.h sm_60_atomic_functions.h
  sm_61_intrinsics.h surface_functions.h surface_types.h texture_fetch_functions.h
  vector_functions.h)
alias_headers(cooperative_groups/reduce.h cooperative_groups/scan.h)
alias_headers(cuda_pipeline.h cuda_pipeline_primitives.h)
alias_headers(cuda/atomic cuda/std/atomic)
alias_headers(cuda/barrier cuda/std/barrier)
set(standard array cfloat climits cmath cstddef cstdint functional limits tuple utility)
list(TRANSFORM standard PREPEND cuda/std/)
alias_headers(cuda/std/type_traits ${standard})
alias_headers(nvtx3/nvToolsExt.h
  nvToolsExt.h nvToolsExtCudaRt.h nvtx3/nvToolsExtCuda.h nvtx3/nvToolsExtCudaRt.h)

# Makefiles link with these. NVTX is all in its header, and nothing declares the driver API.
foreach(library cuda nvToolsExt)
  file(WRITE "${CUDA_TOOLKIT}/lib64/lib${library}.a" "!<arch>\n")
endforeach()

# Clang's own headers, such as <stddef.h> and <immintrin.h>.
execute_process(COMMAND "${DEVICE_COMPILER}" -print-resource-dir OUTPUT_VARIABLE resources
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH "${resources}/include" clang_headers)
file(COPY "${clang_headers}/" DESTINATION "${CUDA_TOOLKIT}/clang/include"
     REGEX "(arm_(sve|sme|mve|cde)|opencl|altivec|hexagon|riscv|hlsl|_wrappers/(amd|nv)|vecintrin|__clang_(cuda|hip))" EXCLUDE)

install(DIRECTORY "${CUDA_TOOLKIT}" DESTINATION lib/crosswarp USE_SOURCE_PERMISSIONS)
