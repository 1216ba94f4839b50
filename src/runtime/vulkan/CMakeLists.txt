cw_component(USES runtime backend/spirv ir support)
