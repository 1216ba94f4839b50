# The libglvnd vendor library: a thin library over the core, and the files that name it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp watch/*.cpp)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set(folder "${PROJECT_BINARY_DIR}/lib/crosswarp/gl")
set(vendors share/glvnd/egl_vendor.d)

add_library(EGL_crosswarp MODULE ${sources})
set_target_properties(EGL_crosswarp PROPERTIES LINK_DEPENDS "${exports}"
                      LIBRARY_OUTPUT_DIRECTORY "${folder}" INSTALL_RPATH "$ORIGIN/../..")
target_link_libraries(EGL_crosswarp PRIVATE cw_internals crosswarp ${CMAKE_DL_LIBS})
cw_use_precompiled_header(EGL_crosswarp standard)
# The core's threads call back into this library, so it too is never unloaded.
target_link_options(EGL_crosswarp PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--no-undefined LINKER:-z,nodelete)

# The loader takes no relative path. `crosswarp exec` uses the second file and the library search
# path, so that it works in a tree that has moved.
set(library "${folder}/libEGL_crosswarp.so")
configure_file(vendor.json.in "${PROJECT_BINARY_DIR}/${vendors}/60_crosswarp.json")
set(library libEGL_crosswarp.so)
configure_file(vendor.json.in "${folder}/vendor.json")

install(DIRECTORY "${folder}" DESTINATION lib/crosswarp USE_SOURCE_PERMISSIONS)
install(CODE "
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
  set(library \"\${prefix}/lib/crosswarp/gl/${library}\")
  set(vendor \"\${prefix}/${vendors}/60_crosswarp.json\")
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/vendor.json.in\" \"\$ENV{DESTDIR}\${vendor}\")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${vendor}\")
")
