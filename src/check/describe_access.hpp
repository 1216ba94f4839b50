// What an instruction that touches memory says of itself.
#pragma once

#include "check/purposes.hpp"
#include "check/sites.hpp"

namespace llvm {
class Use;
} // namespace llvm

namespace cw::check {

inline constexpr std::uint8_t kAllSpaces =
    ir::kLocalSpaceBit | ir::kGlobalSpaceBit | ir::kImageSpaceBit;

/// All but its place and its root. The access is left safe to run at any alignment.
Site describeAccess(const llvm::Use& address, const Waits& waits);

ir::Scope scopeOf(const llvm::Instruction& instruction);

} // namespace cw::check
