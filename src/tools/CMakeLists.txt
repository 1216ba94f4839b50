# Static, so that an installed tree does not depend on one distribution's picture libraries.
find_library(PNG_ARCHIVE libpng.a REQUIRED)
find_library(TURBOJPEG_ARCHIVE libturbojpeg.a REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(crosswarp_cli ${sources})
set_target_properties(crosswarp_cli PROPERTIES OUTPUT_NAME crosswarp)
target_link_libraries(crosswarp_cli PRIVATE crosswarp cw_internals CLI11::CLI11
                      nlohmann_json::nlohmann_json "${PNG_ARCHIVE}" "${TURBOJPEG_ARCHIVE}" z)

# Optimising CLI11 takes longer than compiling the rest of this folder, and gains nothing.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
