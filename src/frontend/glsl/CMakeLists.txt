cw_component(LLVM USES frontend frontend/clang frontend/spirv ir support)

foreach(name glslang SPIRV MachineIndependent GenericCodeGen OGLCompiler OSDependent
             glslang-default-resource-limits SPIRV-Tools-opt)
  find_library(${name}_ARCHIVE lib${name}.a REQUIRED)
  target_link_libraries(llvm_static INTERFACE "${${name}_ARCHIVE}")
endforeach()
