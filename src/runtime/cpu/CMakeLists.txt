cw_component(USES runtime backend/cpu ir support)
