cw_component(USES runtime backend/ptx ir support)
