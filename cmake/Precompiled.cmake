# Precompiled headers, which take most of the parsing out of a build. CMake's own would keep
# checkouts in different folders from sharing ccache's results, because such a file holds absolute
# paths. ccache is given a digest of these headers' sources to use instead.
function(cw_precompiled_header name)
  set(folder "${PROJECT_SOURCE_DIR}/cmake/precompiled")
  set(output "${PROJECT_BINARY_DIR}/${name}.pch")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  list(APPEND flags ${TARGET_SYSTEM_FLAGS} -std=c++20 -fvisibility-inlines-hidden
                    -fno-semantic-interposition ${ARGN})
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_CXX_COMPILER}" ${flags} -fpch-instantiate-templates -MD -MF "${output}.d"
            -x c++-header "${folder}/${name}.hpp" -o "${output}"
    COMMAND sh -c "\"$0\" \"$@\" -E -P -dD | sha256sum >'${output}.sum'"
            "${CMAKE_CXX_COMPILER}" ${flags} -x c++-header "${folder}/${name}.hpp"
    DEPFILE "${output}.d" DEPENDS "${folder}/${name}.hpp" COMMENT "Precompiling ${name}.hpp" VERBATIM)
  add_custom_target(precompiled_${name} DEPENDS "${output}")
endfunction()

cw_precompiled_header(standard -fPIC)
cw_precompiled_header(llvm -fPIC -isystem "${LLVM_INCLUDE_DIR}")
cw_precompiled_header(tests -fPIE -O0 -DGTEST_HAS_PTHREAD=1)

function(cw_use_precompiled_header target name)
  set(header "${PROJECT_BINARY_DIR}/${name}.pch")
  add_dependencies(${target} precompiled_${name})
  target_compile_options(${target} PRIVATE "SHELL:-include-pch \"${header}\"")
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS "${header}")
endfunction()
