// Names the memory at an address as the source would.
#include "check/launch_state.hpp"

#include <fmt/format.h>

#include <ranges>

namespace cw::check {
namespace {

std::string byteOf(std::int64_t offset, const std::string& name) {
  return offset == 0 ? name : fmt::format("byte {} of {}", offset, name);
}

std::string nameOfTexel(const View& view, std::uint64_t offset) {
  const ir::ImageDescriptor& level = view.descriptor();
  const std::uint64_t inSlice = offset % level.slicePitch;
  return fmt::format("texel ({},{}{}) of {}",
                     inSlice % level.rowPitch / ir::ImageFormat::of(view.image).texelBytes(),
                     inSlice / level.rowPitch,
                     level.depth == 1 ? "" : fmt::format(",{}", offset / level.slicePitch),
                     view.root->name);
}

/// The smallest part of a struct that holds the access. An array with no length has no size.
std::string nameOfField(const ir::DataType& type, std::int64_t offset, std::uint64_t size,
                        const std::string& name) {
  for (const ir::Field& field : std::views::reverse(type.fields)) {
    const std::int64_t within = offset - static_cast<std::int64_t>(field.offset);
    if (within < 0 || field.name.empty() ||
        (field.type.size != 0 && within + size > field.type.size))
      continue;
    const bool isElement = field.name.find_first_not_of("0123456789") == std::string::npos;
    return nameOfField(field.type, within, size,
                       isElement ? name + '[' + field.name + ']' : name + '.' + field.name);
  }
  return byteOf(offset, name);
}

std::string subscriptsOf(const Root& root, std::int64_t index) {
  std::string inner;
  for (const std::uint64_t length : std::views::reverse(root.rowLengths)) {
    inner.insert(0, fmt::format("[{}]", index % static_cast<std::int64_t>(length)));
    index /= static_cast<std::int64_t>(length);
  }
  return fmt::format("[{}]{}", index, inner);
}

} // namespace

std::string nameOfPlace(const Access& access) {
  const ir::Program& program = access.item.group->launch->code.program;
  const View& view = access.view;
  const auto offset = static_cast<std::int64_t>(access.address - view.origin);
  if (!view.root && view.origin == 0)
    return fmt::format("address {:#x}", access.address);
  if (!view.root)
    return fmt::format("byte {} of a {}", offset, view.region ? "buffer" : "private variable");
  const Root& root = *view.root;
  if (root.isImage)
    return nameOfTexel(view, offset);
  const ir::KernelInfo& kernel = program.kernels[0];
  if (kernel.takesVariables && root.argument + 1 == std::ssize(kernel.arguments) && root.size == 0)
    for (const ir::Variable& variable : program.variables.variables)
      if (offset - variable.offset < variable.size)
        return byteOf(static_cast<std::int64_t>(offset - variable.offset),
                      sourceNameOf(variable.name));

  const ir::DataType type =
      root.argument < 0 ? ir::DataType() : kernel.arguments[root.argument].type;
  // A variable that is no array, or a shader's block of several members.
  const bool isBlock = access.item.group->launch->code.language == Language::Glsl &&
                       !type.fields.empty() &&
                       !kernel.arguments[root.argument].typeName.ends_with(']');
  if (isBlock || root.size == root.elementSize)
    return nameOfField(type, offset, access.size, root.name);
  const auto element = static_cast<std::int64_t>(root.elementSize);
  const std::int64_t within = ((offset % element) + element) % element;
  return nameOfField(type, within, access.size,
                     root.name + subscriptsOf(root, (offset - within) / element));
}

} // namespace cw::check
