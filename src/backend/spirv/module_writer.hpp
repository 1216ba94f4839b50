// The binary form of a SPIR-V module.
#pragma once

#include <spirv/unified1/spirv.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

namespace cw::spirv {

using Id = std::uint32_t;
using Words = std::vector<std::uint32_t>;

class ModuleWriter {
public:
  /// In the order that SPIR-V demands.
  enum class Section : std::uint8_t {
    Capabilities,
    Extensions,
    Preamble,
    EntryPoints,
    ExecutionModes,
    Decorations,
    Declarations,
    Code,
  };

  ModuleWriter();

  Id createId() { return bound_++; }
  [[nodiscard]] Id glsl() const { return glsl_; }

  void add(Section section, spv::Op op, const Words& operands);
  /// The same, unless it has been added already.
  void addOnce(Section section, spv::Op op, const Words& operands);

  void require(spv::Capability capability);
  void require(std::string_view extension);
  void decorate(Id id, spv::Decoration decoration, const Words& operands = {});

  /// Declares a type (if `type` is 0), a constant or a variable. Calls that agree give the same id;
  /// `variety` parts those that differ only in their decorations.
  Id declare(spv::Op op, Id type, const Words& operands, std::uint32_t variety = 0);

  [[nodiscard]] Words finish() const;

private:
  Id bound_ = 1;
  Id glsl_;
  std::array<Words, static_cast<std::size_t>(Section::Code) + 1> sections_;
  std::set<std::pair<spv::Op, Words>> added_;
  std::map<std::tuple<spv::Op, Id, Words, std::uint32_t>, Id> declared_;
};

/// `before`, and then `text` as a literal string.
Words withString(Words before, std::string_view text);

} // namespace cw::spirv
