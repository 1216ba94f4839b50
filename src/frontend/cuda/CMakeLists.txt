cw_component(LLVM USES frontend frontend/clang ir support)

# See leniency.cpp.
target_link_options(crosswarp PRIVATE
  LINKER:--wrap=_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE
  LINKER:--wrap=_ZN5clang4Sema13CheckOverloadEPNS_5ScopeEPNS_12FunctionDeclERKNS_12LookupResultERPNS_9NamedDeclEb
  LINKER:--wrap=_ZN5clang8SemaCUDA9CheckCallENS_14SourceLocationEPNS_12FunctionDeclE)
