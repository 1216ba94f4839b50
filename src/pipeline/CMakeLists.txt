cw_component()

add_subdirectory(lower)
add_subdirectory(codegen)
add_subdirectory(run)
add_subdirectory(auto)
