file(GLOB sources CONFIGURE_DEPENDS *.cl)
# Names are mangled as the front end mangles them.
cw_device_library(kOpenClLibraryBytes SOURCES ${sources}
  OPTIONS -cl-std=CL3.0 -Xclang -faddress-space-map-mangling=no -ffp-contract=off
          -cl-fp32-correctly-rounded-divide-sqrt -Xclang -no-enable-noundef-analysis
          -Xclang -cl-ext=+__opencl_c_generic_address_space,+cl_khr_fp16,+__opencl_c_subgroups
          -D__opencl_c_named_address_space_builtins=1)

# Clang's types and macros for OpenCL C, which every compilation includes.
execute_process(COMMAND "${DEVICE_COMPILER}" -print-resource-dir OUTPUT_VARIABLE resources
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(header "${resources}/include/opencl-c-base.h")
file(CONFIGURE OUTPUT base_header.c CONTENT
     "const unsigned char kOpenClBaseHeader[] = {\n#embed \"${header}\" suffix(, 0)\n};\n")
add_library(opencl_base_header OBJECT "${CMAKE_CURRENT_BINARY_DIR}/base_header.c")
set_target_properties(opencl_base_header PROPERTIES C_STANDARD 23 C_VISIBILITY_PRESET hidden)
set_property(TARGET crosswarp APPEND PROPERTY LINK_LIBRARIES opencl_base_header)
