cw_component(USES pipeline support)
