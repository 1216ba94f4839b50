#include "runtime/cpu/execute.hpp"

#include "runtime/cpu/host.hpp"
#include "runtime/cpu/thread_pool.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <limits>

namespace cw::runtime {
namespace {

constexpr double kNanosecondsPerByte = 0.05;
/// Copies and fills are shared out in blocks of this size.
constexpr std::uint64_t kBlockBytes = std::uint64_t{128} << 10;
/// A fill copies a tile of this size, which is a multiple of every pattern's.
constexpr std::uint64_t kTileBytes = 4096;

const CpuKernel& kernelOf(const LaunchWork& launch) {
  return static_cast<const CpuKernel&>(*launch.kernel); // NOLINT(*-static-cast-downcast)
}

double itemsOf(const ir::Grid& grid) {
  return static_cast<double>(grid.size[0] * grid.size[1] * grid.size[2]);
}

std::uint64_t bytesOf(const CopyWork& copy) {
  return copy.extent.width * copy.extent.height * copy.extent.depth;
}

/// Calls `body(begin, end)` on ranges that together cover [0, bytes).
template <class Body>
void overBlocks(std::uint64_t bytes, const Body& body) {
  if (bytes <= kBlockBytes) {
    body(0, bytes);
    return;
  }
  cpuThreads().run({.count = ((bytes - 1) / kBlockBytes) + 1,
                    .nanosecondsEach = kBlockBytes * kNanosecondsPerByte,
                    .body = [&](std::uint64_t first, std::uint64_t last) {
                      body(first * kBlockBytes, std::min(last * kBlockBytes, bytes));
                    }});
}

void perform(const MarkerWork& /*marker*/) {}

void perform(const LaunchWork& work) {
  const CpuKernel& kernel = kernelOf(work);
  const ir::Grid grid = kernel.executable.gridFor(work.grid, host().threads);
  const cpu::Launch launch{grid, work.arguments.data(), work.dynamicLocalBytes};
  const std::uint64_t groups = grid.groupCount(0) * grid.groupCount(1) * grid.groupCount(2);
  const double itemsPerGroup = itemsOf(grid) / static_cast<double>(groups);
  try {
    if (kernel.supervise) {
      kernel.supervise(grid, [&](std::uint64_t group) {
        kernel.executable.runGroups(launch, group, group + 1);
      });
      return;
    }
    const double nanosecondsPerGroup =
        cpuThreads().run({.count = groups,
                          .nanosecondsEach = kernel.nanosecondsPerItem * itemsPerGroup,
                          .inOrder = work.info->communicates,
                          .maxThreads = work.maxThreads,
                          .body = [&](std::uint64_t first, std::uint64_t last) {
                            kernel.executable.runGroups(launch, first, last);
                          }});
    kernel.nanosecondsPerItem.store(nanosecondsPerGroup / itemsPerGroup, std::memory_order_relaxed);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("while running '{}': {}", work.info->name, error.what()));
  }
}

void perform(const CopyWork& copy) {
  const Extent& extent = copy.extent;
  const auto at = [&](const CopyWork::Side& side, std::uint64_t row) {
    return (side.memory ? side.memory->hostPointer() + side.offset : side.host) +
           (row / extent.height * side.pitch.slice) + (row % extent.height * side.pitch.row);
  };
  // A buffer over the host's memory may be read into that same memory.
  if (extent.height * extent.depth == 1 && at(copy.from, 0) == at(copy.to, 0))
    return;
  overBlocks(bytesOf(copy), [&](std::uint64_t begin, std::uint64_t end) {
    while (begin < end) {
      const std::uint64_t row = begin / extent.width;
      const std::uint64_t column = begin % extent.width;
      const std::uint64_t bytes = std::min(extent.width - column, end - begin);
      std::memmove(at(copy.to, row) + column, at(copy.from, row) + column, bytes);
      begin += bytes;
    }
  });
}

void perform(const FillWork& fill) {
  std::byte* start = fill.memory->hostPointer() + fill.offset;
  const Bytes& pattern = fill.pattern;
  if (std::ranges::count(pattern, pattern[0]) == std::ssize(pattern)) {
    overBlocks(fill.size, [&](std::uint64_t begin, std::uint64_t end) {
      std::memset(start + begin, std::to_integer<int>(pattern[0]), end - begin);
    });
    return;
  }
  std::array<std::byte, kTileBytes> tile; // NOLINT(*-member-init)
  std::ranges::copy(pattern, tile.begin());
  for (std::uint64_t filled = pattern.size(); filled < std::min(fill.size, kTileBytes); filled *= 2)
    std::memcpy(&tile[filled], tile.data(), filled);
  overBlocks(fill.size, [&](std::uint64_t begin, std::uint64_t end) {
    for (; begin < end; begin += kTileBytes)
      std::memcpy(start + begin, tile.data(), std::min(kTileBytes, end - begin));
  });
}

} // namespace

double expectedNanoseconds(const Work& work) {
  if (const auto* launch = std::get_if<LaunchWork>(&work.action)) {
    const double each = kernelOf(*launch).nanosecondsPerItem;
    return each == 0 ? std::numeric_limits<double>::infinity() : each * itemsOf(launch->grid);
  }
  if (const auto* copy = std::get_if<CopyWork>(&work.action))
    return static_cast<double>(bytesOf(*copy)) * kNanosecondsPerByte;
  if (const auto* fill = std::get_if<FillWork>(&work.action))
    return static_cast<double>(fill->size) * kNanosecondsPerByte;
  return 0;
}

void execute(Work& work) noexcept {
  if (work.timed)
    work.start = trace::now();
  work.error = attempt([&] { std::visit([](const auto& each) { perform(each); }, work.action); });
  if (const auto* launch = std::get_if<LaunchWork>(&work.action); launch && launch->info->prints)
    std::fflush(stdout);
  if (work.timed)
    work.end = trace::now();
}

} // namespace cw::runtime
