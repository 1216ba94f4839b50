cw_component()
