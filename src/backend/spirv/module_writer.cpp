#include "backend/spirv/module_writer.hpp"

#include "support/error.hpp"

#include <cstring>

namespace cw::spirv {
namespace {

constexpr std::uint32_t kVersion = 0x0001'0500; // What Vulkan 1.2 takes.

} // namespace

ModuleWriter::ModuleWriter() : glsl_(createId()) {
  for (const spv::Capability capability : {spv::CapabilityShader, spv::CapabilityVulkanMemoryModel,
                                           spv::CapabilityPhysicalStorageBufferAddresses})
    require(capability);
  add(Section::Preamble, spv::OpExtInstImport, withString({glsl_}, "GLSL.std.450"));
  add(Section::Preamble, spv::OpMemoryModel,
      {spv::AddressingModelPhysicalStorageBuffer64, spv::MemoryModelVulkan});
}

void ModuleWriter::add(Section section, spv::Op op, const Words& operands) {
  if (operands.size() >= spv::OpCodeMask)
    throw Error(ErrorKind::Unsupported, "the kernel is too large for SPIR-V");
  Words& words = sections_.at(static_cast<std::size_t>(section));
  words.push_back(((operands.size() + 1) << spv::WordCountShift) | op);
  words.insert(words.end(), operands.begin(), operands.end());
}

void ModuleWriter::addOnce(Section section, spv::Op op, const Words& operands) {
  if (added_.emplace(op, operands).second)
    add(section, op, operands);
}

void ModuleWriter::require(spv::Capability capability) {
  addOnce(Section::Capabilities, spv::OpCapability, {capability});
}

void ModuleWriter::require(std::string_view extension) {
  addOnce(Section::Extensions, spv::OpExtension, withString({}, extension));
}

void ModuleWriter::decorate(Id id, spv::Decoration decoration, const Words& operands) {
  Words all{id, decoration};
  all.insert(all.end(), operands.begin(), operands.end());
  addOnce(Section::Decorations, spv::OpDecorate, all);
}

Id ModuleWriter::declare(spv::Op op, Id type, const Words& operands, std::uint32_t variety) {
  const auto [entry, isNew] = declared_.try_emplace({op, type, operands, variety}, bound_);
  if (isNew) {
    Words all = type == 0 ? Words{createId()} : Words{type, createId()};
    all.insert(all.end(), operands.begin(), operands.end());
    add(Section::Declarations, op, all);
  }
  return entry->second;
}

Words ModuleWriter::finish() const {
  Words words{spv::MagicNumber, kVersion, /*generator=*/0, bound_, /*schema=*/0};
  for (const Words& section : sections_)
    words.insert(words.end(), section.begin(), section.end());
  return words;
}

Words withString(Words before, std::string_view text) {
  const std::size_t start = before.size();
  before.resize(start + (text.size() / sizeof(std::uint32_t)) + 1);
  std::memcpy(&before[start], text.data(), text.size());
  return before;
}

} // namespace cw::spirv
