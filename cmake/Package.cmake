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
                                 COMPATIBILITY AnyNewerVersion)

install(TARGETS crosswarp crosswarp_opencl crosswarp_cli
        LIBRARY DESTINATION lib RUNTIME DESTINATION bin)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include" DESTINATION .)
install(DIRECTORY "${tree}/lib/pkgconfig" "${tree}/lib/cmake" DESTINATION lib)
install(FILES "${templates}/completion/crosswarp" DESTINATION share/bash-completion/completions)
install(FILES "${templates}/completion/_crosswarp" DESTINATION share/zsh/vendor-completions)
install(FILES "${templates}/completion/crosswarp.fish" DESTINATION share/fish/vendor_completions.d)

# Each package that NOTICE names brings its own statement of copyright, where the system is Debian.
set(notice "${PROJECT_SOURCE_DIR}/NOTICE")
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" "${notice}" DESTINATION share/doc/crosswarp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${notice}")
file(STRINGS "${notice}" statements REGEX "third-party/.")
list(TRANSFORM statements REPLACE ".*third-party/" "")
foreach(package IN LISTS statements)
  install(FILES "${CMAKE_SYSROOT}/usr/share/doc/${package}/copyright" RENAME "${package}"
          DESTINATION share/doc/crosswarp/third-party OPTIONAL)
endforeach()

# The loader wants an absolute path, and the prefix is known only when installing.
install(CODE [[
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
  set(icd "${prefix}/etc/OpenCL/vendors/crosswarp.icd")
  message(STATUS "Installing: $ENV{DESTDIR}${icd}")
  file(WRITE "$ENV{DESTDIR}${icd}" "${prefix}/lib/$<TARGET_FILE_NAME:crosswarp_opencl>\n")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")
]])
