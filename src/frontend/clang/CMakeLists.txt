cw_component(LLVM USES ir support)

# For misplaced_kernel.cpp.
target_link_options(crosswarp PRIVATE
  LINKER:--wrap=_ZN5clang4Sema21ProcessDeclAttributesEPNS_5ScopeEPNS_4DeclERKNS_10DeclaratorE)
