# Libraries of device code, which the core embeds as bitcode. See src/ir/bitcode_library.hpp.
find_program(DEVICE_COMPILER clang PATHS "${LLVM_TOOLS_DIR}" NO_DEFAULT_PATH REQUIRED)

# It runs only during the build, so it takes the shared LLVM, which is quicker to link.
add_executable(pack_library "${PROJECT_SOURCE_DIR}/devlib/packer/pack_library.cpp")
target_link_libraries(pack_library PRIVATE cw_internals llvm_headers
                                           "${LLVM_LIBRARY_DIR}/libLLVM.so")
set_target_properties(pack_library PROPERTIES UNSANITIZED ON INSTALL_RPATH "${LLVM_LIBRARY_DIR}"
                                              RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/devlib")

# cw_device_library(symbol SOURCES file... [OPTIONS flag...])
#
# Compiles SOURCES, whose extensions give their language, for nvptx64 and embeds them in the core as
#
#   extern "C" const unsigned char symbol[];
#
# The library offers their external definitions.
function(cw_device_library symbol)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;OPTIONS")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${symbol}")
  file(MAKE_DIRECTORY "${folder}")

  set(modules)
  foreach(source IN LISTS ARG_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME name)
    set(module "${folder}/${name}.bc")
    add_custom_command(OUTPUT "${module}"
      COMMAND "${DEVICE_COMPILER}" --target=nvptx64-- -nogpulib -c -emit-llvm -O2 -fno-vectorize
              -fno-slp-vectorize -Wall -Werror ${ARG_OPTIONS} -MD -MF "${module}.d"
              "${source}" -o "${module}"
      DEPENDS "${source}" DEPFILE "${module}.d" COMMENT "Compiling ${name} for devices" VERBATIM)
    list(APPEND modules "${module}")
  endforeach()

  set(archive "${folder}/library.bin")
  add_custom_command(OUTPUT "${archive}"
    COMMAND pack_library ${modules} -o "${archive}"
    DEPENDS pack_library ${modules} COMMENT "Packing ${symbol}" VERBATIM)

  file(CONFIGURE OUTPUT "${folder}/embed.c" CONTENT
       "alignas(8) const unsigned char ${symbol}[] = {\n#embed \"library.bin\"\n};\n")
  set_source_files_properties("${folder}/embed.c" PROPERTIES OBJECT_DEPENDS "${archive}")
  add_library(${symbol} OBJECT "${folder}/embed.c" "${archive}")
  set_target_properties(${symbol} PROPERTIES C_STANDARD 23 C_VISIBILITY_PRESET hidden)
  set_property(TARGET crosswarp APPEND PROPERTY LINK_LIBRARIES ${symbol})
endfunction()
