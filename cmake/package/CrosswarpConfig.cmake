# Defines Crosswarp::crosswarp, Crosswarp::halide and Crosswarp::metal.
# Paths are relative to this file, so that the tree can be moved.
if(NOT TARGET Crosswarp::crosswarp)
  # /lib may be a link to /usr/lib.
  get_filename_component(_crosswarp_tree "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_crosswarp_tree "${_crosswarp_tree}/../../.." ABSOLUTE)
  add_library(Crosswarp::crosswarp SHARED IMPORTED)
  set_target_properties(Crosswarp::crosswarp PROPERTIES
    IMPORTED_LOCATION "${_crosswarp_tree}/lib/libcrosswarp.so"
    INTERFACE_INCLUDE_DIRECTORIES "${_crosswarp_tree}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_20)
  add_library(Crosswarp::halide SHARED IMPORTED)
  set_target_properties(Crosswarp::halide PROPERTIES
    IMPORTED_LOCATION "${_crosswarp_tree}/lib/libcrosswarp_halide.so"
    INTERFACE_INCLUDE_DIRECTORIES "${_crosswarp_tree}/include/crosswarp-halide"
    INTERFACE_COMPILE_FEATURES cxx_std_17)
  add_library(Crosswarp::metal SHARED IMPORTED)
  set_target_properties(Crosswarp::metal PROPERTIES
    IMPORTED_LOCATION "${_crosswarp_tree}/lib/libcrosswarp_metal.so"
    INTERFACE_INCLUDE_DIRECTORIES "${_crosswarp_tree}/include/crosswarp-metal"
    INTERFACE_COMPILE_FEATURES cxx_std_17)
  unset(_crosswarp_tree)
endif()
