# The runtime of ahead-of-time pipelines, which the core embeds as bitcode for the host.
set(module "${CMAKE_CURRENT_BINARY_DIR}/runtime.bc")
add_custom_command(OUTPUT "${module}"
  COMMAND "${DEVICE_COMPILER}" ${TARGET_SYSTEM_FLAGS}
          -std=c++20 -c -emit-llvm -Os -fPIC -fno-exceptions -Wall -Werror
          "-I${PROJECT_SOURCE_DIR}/src" "-I${PROJECT_SOURCE_DIR}/include" -MD -MF "${module}.d"
          "${CMAKE_CURRENT_SOURCE_DIR}/runtime.cpp" -o "${module}"
  DEPENDS runtime.cpp DEPFILE "${module}.d" COMMENT "Compiling the pipelines' runtime" VERBATIM)

set(embed "${CMAKE_CURRENT_BINARY_DIR}/embed.c")
file(CONFIGURE OUTPUT "${embed}" CONTENT [[
alignas(8) const unsigned char kPipelineRuntimeBytes[] = {
#embed "runtime.bc"
};
const unsigned kPipelineRuntimeSize = sizeof kPipelineRuntimeBytes;
]])
set_source_files_properties("${embed}" PROPERTIES OBJECT_DEPENDS "${module}")
add_library(pipeline_runtime OBJECT "${embed}" "${module}")
set_target_properties(pipeline_runtime PROPERTIES C_STANDARD 23 C_VISIBILITY_PRESET hidden)
set_property(TARGET crosswarp APPEND PROPERTY LINK_LIBRARIES pipeline_runtime)
