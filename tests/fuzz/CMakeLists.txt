# libFuzzer programs for our own parsers. Only `./dev fuzz` builds them.

# The core, as it was compiled. A fuzzer's own objects come first, and so replace parts of it.
get_target_property(parts crosswarp LINK_LIBRARIES)
add_library(fuzzed_core STATIC EXCLUDE_FROM_ALL)
set_target_properties(fuzzed_core PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(fuzzed_core PRIVATE cw_internals ${parts})

add_library(fuzzed_flags INTERFACE)
target_compile_options(fuzzed_flags INTERFACE -fsanitize=fuzzer,address,undefined
                       -fno-sanitize-recover=all -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzzed_flags INTERFACE -fsanitize=fuzzer,address,undefined LINKER:--build-id)
target_link_libraries(fuzzed_flags INTERFACE cw_internals llvm_headers)

# cw_fuzzer(name pattern...): makes fuzz/NAME of NAME.cpp, and instruments those files of src/.
add_custom_target(fuzzers)
function(cw_fuzzer name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/src/")
  file(GLOB sources ${ARGN})
  add_library(fuzzed_${name} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(fuzzed_${name} PRIVATE fuzzed_flags)
  # The linter already has a command for each.
  set_target_properties(fuzzed_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE fuzzed_flags fuzzed_${name} fuzzed_core)
  set_target_properties(fuzz-${name} PROPERTIES OUTPUT_NAME ${name}
                                     RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fuzz")
  add_dependencies(fuzzers fuzz-${name})
endfunction()

cw_fuzzer(binary ir/program_format.cpp)
cw_fuzzer(cache frontend/cache.cpp support/disk_cache.cpp)
cw_fuzzer(metal frontend/metal/tokens.cpp frontend/metal/prune_library.cpp)
cw_fuzzer(npy tools/npy.cpp tools/array.cpp)
cw_fuzzer(nvcc tools/nvcc/options.cpp)
cw_fuzzer(spirv frontend/spirv/*.cpp)
