# What other projects build against, in the build tree and under an install prefix alike.
include(CMakePackageConfigHelpers)

set(templates "${CMAKE_CURRENT_LIST_DIR}/package")
set(tree "${PROJECT_BINARY_DIR}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${tree}/include" SYMBOLIC)
configure_file("${templates}/crosswarp.pc.in" "${tree}/lib/pkgconfig/crosswarp.pc" @ONLY)
configure_file("${templates}/crosswarp-metal.pc.in" "${tree}/lib/pkgconfig/crosswarp-metal.pc" @ONLY)
configure_file("${templates}/CrosswarpConfig.cmake"
               "${tree}/lib/cmake/Crosswarp/CrosswarpConfig.cmake" COPYONLY)
write_basic_package_version_file("${tree}/lib/cmake/Crosswarp/CrosswarpConfigVersion.cmake"
                                 COMPATIBILITY SameMinorVersion)

install(TARGETS crosswarp crosswarp_opencl crosswarp_cli
        LIBRARY DESTINATION lib RUNTIME DESTINATION bin)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include" DESTINATION .)
install(DIRECTORY "${tree}/lib/pkgconfig" "${tree}/lib/cmake" DESTINATION lib)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION share/doc/crosswarp)

# The loader wants an absolute path, and the prefix is known only when installing.
install(CODE [[
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
  set(icd "${prefix}/etc/OpenCL/vendors/crosswarp.icd")
  message(STATUS "Installing: $ENV{DESTDIR}${icd}")
  file(WRITE "$ENV{DESTDIR}${icd}" "${prefix}/lib/$<TARGET_FILE_NAME:crosswarp_opencl>\n")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")
]])
