#include "runtime/facts.hpp"

#include "ir/coarsening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace cw::runtime {
namespace {

constexpr std::uint64_t kSmallGridLimit = std::uint64_t{1} << 30;
constexpr std::uint64_t kLargestMultiple = 64;

std::uint32_t powerOfTwoDividing(std::uint64_t value) {
  return std::uint32_t{1} << std::countr_zero(value | kLargestMultiple);
}

std::uint64_t startOf(const MemoryAccess& access) {
  return access.memory->address() + access.offset;
}

/// By address, since two allocations may borrow the same host memory.
bool areDisjoint(std::span<const MemoryAccess> buffers) {
  for (const MemoryAccess& written : buffers) {
    if (!written.written)
      continue;
    const std::uint64_t start = startOf(written);
    for (const MemoryAccess& other : buffers)
      if (&other != &written && startOf(other) < start + written.size &&
          start < startOf(other) + other.size)
        return false;
  }
  return true;
}

} // namespace

ir::LaunchFacts factsOf(const ir::KernelInfo& kernel, const ir::Grid& grid,
                        std::span<const MemoryAccess> buffers, std::uint64_t largestAllocation) {
  ir::LaunchFacts facts{.groupSize = grid.group,
                        .rowMultiple = powerOfTwoDividing(grid.size[0]),
                        .smallGrid = true,
                        .tallGrid = grid.size[1] >= ir::kTallGridRows,
                        .smallBuffers = largestAllocation <= ir::kSmallBufferBytes};
  for (unsigned i = 0; i < 3; ++i) {
    if (grid.size[i] % grid.group[i] != 0)
      facts.groupSize.reset();
    facts.smallGrid &= grid.offset[i] == 0 && grid.size[i] <= kSmallGridLimit;
  }

  const auto escapes = [](const ir::ArgumentInfo& argument) {
    return argument.kind == ir::ArgumentKind::Buffer && argument.escapes;
  };
  facts.disjointBuffers = std::ranges::none_of(kernel.arguments, escapes) && areDisjoint(buffers);

  std::uint64_t addressBits = 0;
  for (const MemoryAccess& buffer : buffers)
    addressBits |= startOf(buffer);
  facts.bufferAlignment = powerOfTwoDividing(addressBits);
  return facts;
}

bool implies(const ir::LaunchFacts& stronger, const ir::LaunchFacts& weaker) {
  return (!weaker.groupSize || weaker.groupSize == stronger.groupSize) &&
         (!weaker.gridSize || weaker.gridSize == stronger.gridSize) &&
         weaker.rowMultiple <= stronger.rowMultiple &&
         weaker.bufferAlignment <= stronger.bufferAlignment &&
         (!weaker.smallGrid || stronger.smallGrid) && (!weaker.tallGrid || stronger.tallGrid) &&
         (!weaker.smallBuffers || stronger.smallBuffers) &&
         (!weaker.disjointBuffers || stronger.disjointBuffers) &&
         std::ranges::includes(stronger.scalars, weaker.scalars);
}

std::string describe(const ir::LaunchFacts& facts) {
  std::vector<std::string> parts;
  if (facts.groupSize)
    parts.push_back(fmt::format("group {}", fmt::join(*facts.groupSize, "x")));
  if (facts.gridSize)
    parts.push_back(fmt::format("grid {}", fmt::join(*facts.gridSize, "x")));
  if (facts.rowMultiple > 1)
    parts.push_back(fmt::format("rows a multiple of {}", facts.rowMultiple));
  if (facts.smallGrid)
    parts.emplace_back("small grid");
  if (facts.tallGrid)
    parts.emplace_back("tall grid");
  if (facts.smallBuffers)
    parts.emplace_back("small buffers");
  if (facts.disjointBuffers)
    parts.emplace_back("disjoint buffers");
  if (facts.bufferAlignment > 1)
    parts.push_back(fmt::format("buffers aligned to {}", facts.bufferAlignment));
  for (const auto& [index, value] : facts.scalars)
    parts.push_back(fmt::format("argument {} = {}", index, value));
  if (facts.coarsening)
    parts.push_back(ir::describe(facts.coarsening));
  return parts.empty() ? "generic" : fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace cw::runtime
