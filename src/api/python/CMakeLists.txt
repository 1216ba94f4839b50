# The Python package. In a build tree it is python/crosswarp, which has links to the rest of the tree.
# A wheel's crosswarp/ is an install prefix, completed by the component `wheel`.
set(Python_ROOT_DIR /usr CACHE PATH "Where Python is. Its extension suits any from 3.11 on.")
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

set(package "${PROJECT_BINARY_DIR}/python/crosswarp")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_library(crosswarp_python MODULE ${sources})
set_target_properties(crosswarp_python PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY "${package}"
  INSTALL_RPATH "$ORIGIN/lib" LINK_DEPENDS "${exports}")
target_compile_definitions(crosswarp_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(crosswarp_python PRIVATE cw_internals crosswarp crosswarp_halide Python::Module)
target_link_options(crosswarp_python PRIVATE "LINKER:--version-script=${exports}")
cw_use_precompiled_header(crosswarp_python standard)

file(MAKE_DIRECTORY "${package}")
file(GLOB modules CONFIGURE_DEPENDS crosswarp/[a-z]* crosswarp/_*.py crosswarp/*.pyi)
foreach(path IN LISTS modules ITEMS "${PROJECT_BINARY_DIR}/bin" "${PROJECT_BINARY_DIR}/lib"
                                    "${PROJECT_BINARY_DIR}/include")
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK "${path}" "${package}/${name}" SYMBOLIC)
endforeach()

install(TARGETS crosswarp_python LIBRARY DESTINATION . COMPONENT wheel EXCLUDE_FROM_ALL)
install(DIRECTORY crosswarp/ DESTINATION . COMPONENT wheel EXCLUDE_FROM_ALL
        PATTERN __pycache__ EXCLUDE)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${Python_EXECUTABLE}\" -B
                \"${PROJECT_SOURCE_DIR}/scripts/fit_for_wheel.py\" \"\${CMAKE_INSTALL_PREFIX}\")"
        COMPONENT wheel EXCLUDE_FROM_ALL)
