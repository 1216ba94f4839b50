cw_component(LLVM USES frontend frontend/opencl ir support)

find_library(SPIRV_TOOLS_ARCHIVE libSPIRV-Tools.a REQUIRED)
target_link_libraries(llvm_static INTERFACE "${SPIRV_TOOLS_ARCHIVE}")
