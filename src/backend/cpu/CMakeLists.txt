add_subdirectory(vector)
cw_component(LLVM USES support ir backend/cpu/vector)
