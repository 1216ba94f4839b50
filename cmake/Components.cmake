# The core library, and the function with which each folder of src/ adds itself to it.
find_package(Threads REQUIRED)
include("${CMAKE_CURRENT_LIST_DIR}/Precompiled.cmake")

add_library(cw_fmt STATIC "${CMAKE_CURRENT_LIST_DIR}/fmt.cpp")
set_target_properties(cw_fmt PROPERTIES CXX_VISIBILITY_PRESET hidden)

# What code outside the core (tools, API libraries, tests) needs to call the core's internals.
add_library(cw_internals INTERFACE)
target_include_directories(cw_internals INTERFACE "${PROJECT_SOURCE_DIR}/src"
                                                  "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(cw_internals INTERFACE "CROSSWARP_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(cw_internals INTERFACE Threads::Threads cw_fmt)

add_library(crosswarp SHARED)
set(core_exports "${PROJECT_BINARY_DIR}/core.map")
configure_file("${CMAKE_CURRENT_LIST_DIR}/core.map.in" "${core_exports}" @ONLY)
set_target_properties(crosswarp PROPERTIES SOVERSION 0 LINK_DEPENDS "${core_exports}")
target_link_libraries(crosswarp PRIVATE llvm_static ${CMAKE_DL_LIBS})
target_link_options(crosswarp PRIVATE
  "LINKER:--version-script=${core_exports}" LINKER:-Bsymbolic-functions LINKER:--no-undefined
  LINKER:--build-id=fast LINKER:-z,pack-relative-relocs
  # The core is also a program, the compiler's helper process: see src/ir/helper_main.cpp.
  -l:Scrt1.o LINKER:--entry=_start
  # The core's threads may outlive main(): it is never unloaded and runs no static destructor.
  LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit)

# cw_component([LLVM] [USES folder...])
#
# Compiles the current folder's sources into the core, as the target cw_<folder>. The build fails
# if one of them includes a header from a folder of src/ that USES does not name.
function(cw_component)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "LLVM" "" "USES")
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}/src" "${CMAKE_CURRENT_SOURCE_DIR}")
  string(MAKE_C_IDENTIFIER "cw_${folder}" target)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp)

  set(checker "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake")
  add_custom_command(OUTPUT includes.checked
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}"
            "-DALLOWED=${folder};${ARG_USES}" -P "${checker}"
    COMMAND "${CMAKE_COMMAND}" -E touch includes.checked
    DEPENDS ${sources} "${checker}" COMMENT "Checking the includes of src/${folder}" VERBATIM)

  add_library(${target} OBJECT ${sources} includes.checked)
  if(CROSSWARP_UNSANITIZED AND folder MATCHES "${CROSSWARP_UNSANITIZED}")
    set_target_properties(${target} PROPERTIES UNSANITIZED ON)
  endif()
  target_link_libraries(${target} PRIVATE cw_internals $<$<BOOL:${ARG_LLVM}>:llvm_headers>)
  if(ARG_LLVM)
    cw_use_precompiled_header(${target} llvm)
  else()
    cw_use_precompiled_header(${target} standard)
  endif()
  set_property(TARGET crosswarp APPEND PROPERTY LINK_LIBRARIES ${target})
endfunction()
