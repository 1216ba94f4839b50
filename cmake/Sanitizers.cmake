# The builds of `./dev sanitize`. A target is instrumented unless it has the property UNSANITIZED.
set(CROSSWARP_SANITIZE "" CACHE STRING "Clang's -fsanitize=")
set(CROSSWARP_UNSANITIZED "" CACHE STRING "A pattern for the folders of src/ to leave as they are")

if(CROSSWARP_SANITIZE)
  set(SANITIZER_FLAGS "-fsanitize=${CROSSWARP_SANITIZE}" -fno-sanitize-recover=all -O1
                      -gline-tables-only)
  set(is_sanitized "$<NOT:$<BOOL:$<TARGET_PROPERTY:UNSANITIZED>>>")
  add_compile_options("$<${is_sanitized}:${SANITIZER_FLAGS}>")

  # The core is a program too, and so must bring the runtime itself.
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-resource-dir OUTPUT_VARIABLE resources
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND CMAKE_INSTALL_RPATH "${resources}/lib/linux")
  add_link_options("$<${is_sanitized}:-fsanitize=${CROSSWARP_SANITIZE};-shared-libsan>")
endif()
