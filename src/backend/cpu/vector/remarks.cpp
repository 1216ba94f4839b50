// Tells a user who is tuning a kernel where its packs lose time, by source line.
#include "backend/cpu/vector/access_groups.hpp"
#include "backend/cpu/vector/passes.hpp"

#include <fmt/format.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <set>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

constexpr std::size_t kMostRemarks = 40;

/// Empty if a pack makes `access` at once.
StringRef remarkOn(Instruction& access, const Shapes& shapes) {
  const Shape shape = shapes.of(*addressOf(access));
  if (shape.isUniform() || (shape.hasStride() && shape.stride == 0))
    return {};
  if (!isa<LoadInst, StoreInst>(access))
    return "an atomic, made by one lane after another";
  if (isa<LoadInst>(access))
    return shape.hasStride() ? "a gather, as neighbouring work-items read far apart"
                             : "a gather, as the address has no fixed stride";
  return shape.hasStride() ? "a scatter, as neighbouring work-items write far apart"
                           : "a scatter, as the address has no fixed stride";
}

} // namespace

std::string listRemarks(const Shapes& shapes) {
  std::set<std::tuple<StringRef, unsigned, StringRef>> remarks;
  const auto add = [&](const DebugLoc& place, StringRef text) {
    if (place && place.getLine() != 0 && !text.empty())
      remarks.emplace(place->getFilename(), place.getLine(), text);
  };
  for (BasicBlock* block : shapes.order().blocks()) {
    SmallPtrSet<const Instruction*, 16> together;
    for (const AccessGroup& group : groupAccesses(*block, shapes))
      for (const AccessGroup::Member& member : group.members)
        together.insert(member.access);
    for (Instruction& instruction : *block)
      if (addressOf(instruction) && !together.contains(&instruction))
        add(instruction.getDebugLoc(), remarkOn(instruction, shapes));
  }
  for (const Loop* loop : shapes.order().loops().getLoopsInPreorder())
    if (shapes.isDivergent(*loop))
      add(loop->getStartLoc(), "a loop that lanes may leave apart, so all wait for the last");

  std::string text;
  for (const auto& [file, line, remark] : make_range(
           remarks.begin(), std::next(remarks.begin(), std::min(remarks.size(), kMostRemarks))))
    text += fmt::format("{}:{}: {}\n", file.str(), line, remark.str());
  if (remarks.size() > kMostRemarks)
    text += fmt::format("and {} more\n", remarks.size() - kMostRemarks);
  return text;
}

} // namespace cw::cpu::vector
