cw_component(LLVM USES frontend frontend/clang ir support)
