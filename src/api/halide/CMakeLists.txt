# "Halide.h": a thin library over the core, and what other projects need to find it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_library(crosswarp_halide SHARED ${sources})
set_target_properties(crosswarp_halide PROPERTIES SOVERSION 0 LINK_DEPENDS "${exports}")
target_link_libraries(crosswarp_halide PRIVATE cw_internals crosswarp)
target_include_directories(crosswarp_halide INTERFACE "${PROJECT_SOURCE_DIR}/include/crosswarp-halide")
target_link_options(crosswarp_halide PRIVATE "LINKER:--version-script=${exports}" LINKER:--no-undefined)
cw_use_precompiled_header(crosswarp_halide standard)

set(templates "${PROJECT_SOURCE_DIR}/cmake/package")
set(package "${PROJECT_BINARY_DIR}/lib/crosswarp/cmake/Halide")
configure_file("${templates}/crosswarp-halide.pc.in"
               "${PROJECT_BINARY_DIR}/lib/pkgconfig/crosswarp-halide.pc" @ONLY)
configure_file("${templates}/HalideConfig.cmake" "${package}/HalideConfig.cmake" COPYONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${package}/HalideConfigVersion.cmake" VERSION 21.0.0
                                 COMPATIBILITY AnyNewerVersion)

install(TARGETS crosswarp_halide LIBRARY DESTINATION lib)
install(DIRECTORY "${package}" DESTINATION lib/crosswarp/cmake)
