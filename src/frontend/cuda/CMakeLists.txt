cw_component(LLVM USES frontend frontend/clang ir support)
# See parse.cpp.
target_link_options(crosswarp PRIVATE
  LINKER:--wrap=_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE)
