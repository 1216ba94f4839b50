cw_component(USES api/common runtime frontend ir support)
