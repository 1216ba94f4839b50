cw_component(USES runtime frontend frontend/metal ir support)
