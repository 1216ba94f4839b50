cw_component(USES pipeline pipeline/codegen backend/cpu runtime runtime/cpu support)
