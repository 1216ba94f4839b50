cw_component(LLVM USES pipeline pipeline/lower backend/cpu frontend ir support)
