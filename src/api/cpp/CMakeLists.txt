cw_component(USES runtime frontend ir support)
