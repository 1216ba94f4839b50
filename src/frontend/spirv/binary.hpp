// A module's instructions, with an index of its names, decorations and functions.
#pragma once

#include "frontend/spirv/reader.hpp"

#include <spirv/unified1/spirv.hpp>

#include <set>
#include <unordered_map>

namespace cw::frontend::spirv {

using Id = std::uint32_t;

struct Inst {
  spv::Op op;
  std::span<const std::uint32_t> words; ///< Its operands.

  /// Throws if there is no such operand.
  std::uint32_t operator[](std::size_t index) const;
  [[nodiscard]] std::size_t size() const { return words.size(); }
  [[nodiscard]] std::span<const std::uint32_t> from(std::size_t index) const {
    return words.subspan(std::min(index, size()));
  }
  [[nodiscard]] std::string text(std::size_t index) const;
  [[nodiscard]] std::string name() const;
};

/// The instructions with which Slang and DXC give lines, in place of OpLine.
inline constexpr std::string_view kDebugSet = "NonSemantic.Shader.DebugInfo.100";
inline constexpr std::uint32_t kDebugSource = 35;
inline constexpr std::uint32_t kDebugLine = 103;

/// How other modules know a function or a variable.
struct Linkage {
  std::string name;
  spv::LinkageType type;
};

class Binary {
public:
  static constexpr std::uint32_t kWhole = UINT32_MAX;

  /// `words` must outlive it.
  explicit Binary(const Words& words);
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;

  [[nodiscard]] std::span<const Inst> all() const { return all_; }
  /// Everything before the first function.
  [[nodiscard]] std::span<const Inst> declarations() const;
  /// From OpFunction to just before OpFunctionEnd.
  [[nodiscard]] std::span<const Inst> function(Id id) const;

  /// What OpName, OpMemberName, OpString, OpExtInstImport or DebugSource gives, or empty.
  [[nodiscard]] std::string nameOf(Id id, std::uint32_t member = kWhole) const;
  /// The decoration's first operand, or 0 if it has none.
  [[nodiscard]] std::optional<std::uint32_t> decoration(Id id, spv::Decoration which,
                                                        std::uint32_t member = kWhole) const;
  [[nodiscard]] bool isCoherent(Id id, std::uint32_t member = kWhole) const;

  [[nodiscard]] const std::map<Id, Linkage>& linkages() const { return linkages_; }
  [[nodiscard]] bool isFunction(Id id) const { return functions_.contains(id); }

  /// Whether code may change what a variable holds, or the image that it names.
  [[nodiscard]] bool isWritten(Id variable) const { return written_.contains(variable); }
  /// The composite constant that is the only value that a variable is ever given, or 0.
  [[nodiscard]] Id onlyValueOf(Id variable) const;

private:
  void index(const Inst& inst);
  void findWrites();

  std::vector<Inst> all_;
  std::map<Id, std::span<const Inst>> functions_;
  std::map<std::pair<Id, std::uint32_t>, std::string> names_;
  std::map<std::tuple<Id, std::uint32_t, std::uint32_t>, std::uint32_t> decorations_;
  std::map<Id, Linkage> linkages_;
  std::set<Id> written_;
  std::unordered_map<Id, Id> constantValues_;
};

} // namespace cw::frontend::spirv
