cw_component(LLVM USES frontend frontend/clang ir support)

# See hooks.hpp.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS hooked.def)
file(READ hooked.def hooked)
string(REGEX MATCHALL "_ZNK?5clang[A-Za-z0-9_]+" hooked "${hooked}")
list(TRANSFORM hooked PREPEND "LINKER:--wrap=")
target_link_options(crosswarp PRIVATE ${hooked})
