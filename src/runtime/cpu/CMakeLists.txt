cw_component(USES runtime check backend/cpu ir support)
