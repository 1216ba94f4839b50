cw_component(LLVM USES ir support)
