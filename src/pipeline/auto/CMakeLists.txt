cw_component(USES pipeline pipeline/lower)
