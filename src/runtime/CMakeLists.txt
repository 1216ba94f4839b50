cw_component(USES ir support)

add_subdirectory(cpu)
