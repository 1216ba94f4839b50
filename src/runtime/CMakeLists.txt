cw_component(USES check ir support)

add_subdirectory(cpu)
add_subdirectory(cuda)

add_subdirectory(vulkan)
