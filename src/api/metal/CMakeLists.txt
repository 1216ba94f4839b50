# metal-cpp's classes: a thin library over the core.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

add_library(crosswarp_metal SHARED ${sources})
set_target_properties(crosswarp_metal PROPERTIES SOVERSION 0 LINK_DEPENDS "${exports}")
target_include_directories(crosswarp_metal PUBLIC "${PROJECT_SOURCE_DIR}/include/crosswarp-metal")
target_link_libraries(crosswarp_metal PRIVATE cw_internals crosswarp)
cw_use_precompiled_header(crosswarp_metal standard)
# A message to nil does nothing in Objective-C, and programs count on it.
target_compile_options(crosswarp_metal PRIVATE -fno-delete-null-pointer-checks
                       -Wno-tautological-undefined-compare -Wno-undefined-bool-conversion)
target_link_options(crosswarp_metal PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--no-undefined LINKER:-z,nodelete)
install(TARGETS crosswarp_metal LIBRARY DESTINATION lib)
