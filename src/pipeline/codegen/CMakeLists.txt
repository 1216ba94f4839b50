cw_component(LLVM USES pipeline pipeline/lower backend/cpu ir support)
