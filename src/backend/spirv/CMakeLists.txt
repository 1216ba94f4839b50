cw_component(LLVM USES support ir)
