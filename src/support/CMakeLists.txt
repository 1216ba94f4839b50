cw_component(LLVM)
