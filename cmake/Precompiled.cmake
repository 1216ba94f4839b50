# Precompiled headers, which take most of the parsing out of a build. CMake's own would keep
# checkouts in different folders from sharing ccache's results, because such a file holds absolute
# paths. ccache is given a digest of these headers' sources to use instead.
function(cw_precompiled_header name source)
  set(folder "${PROJECT_SOURCE_DIR}/cmake/precompiled")
  set(output "${PROJECT_BINARY_DIR}/${name}.pch")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  list(APPEND flags ${TARGET_SYSTEM_FLAGS} -std=c++20 -fvisibility-inlines-hidden
                    -fno-semantic-interposition ${ARGN})
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_CXX_COMPILER}" ${flags} -fpch-instantiate-templates -MD -MF "${output}.d"
            -x c++-header "${folder}/${source}.hpp" -o "${output}"
    COMMAND sh -c "\"$0\" \"$@\" -E -P -dD | sha256sum >'${output}.sum'"
            "${CMAKE_CXX_COMPILER}" ${flags} -x c++-header "${folder}/${source}.hpp"
    DEPFILE "${output}.d" DEPENDS "${folder}/${source}.hpp" COMMENT "Precompiling ${source}.hpp" VERBATIM)
  add_custom_target(precompiled_${name} DEPENDS "${output}")
endfunction()

function(cw_precompiled_headers name)
  cw_precompiled_header(${name} ${name} ${ARGN})
  if(CROSSWARP_SANITIZE)
    cw_precompiled_header(${name}_sanitized ${name} ${SANITIZER_FLAGS} ${ARGN})
  endif()
endfunction()

cw_precompiled_headers(standard -fPIC)
cw_precompiled_headers(llvm -fPIC -isystem "${LLVM_INCLUDE_DIR}")
cw_precompiled_headers(tests -fPIE -O0 -DGTEST_HAS_PTHREAD=1)

function(cw_use_precompiled_header target name)
  get_target_property(is_unsanitized ${target} UNSANITIZED)
  if(CROSSWARP_SANITIZE AND NOT is_unsanitized)
    string(APPEND name _sanitized)
  endif()
  set(header "${PROJECT_BINARY_DIR}/${name}.pch")
  add_dependencies(${target} precompiled_${name})
  target_compile_options(${target} PRIVATE "SHELL:-include-pch \"${header}\"")
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS "${header}")
endfunction()
