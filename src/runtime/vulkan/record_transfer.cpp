#include "runtime/vulkan/record.hpp"
#include "support/trace.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace cw::runtime::vulkan {
namespace {

/// A fill that vkCmdFillBuffer cannot do repeats a tile of this size, a multiple of every
/// pattern's.
constexpr std::uint64_t kTileBytes = std::uint64_t{256} << 10;

const Slice& sliceOf(const Memory* memory) {
  return static_cast<const Slice&>(*memory); // NOLINT(*-static-cast-downcast)
}

/// The rows, or parts of rows, that hold the packed bytes from `begin` to `end`. Their offsets are
/// from the start of each side.
std::vector<VkBufferCopy> rowsOf(const CopyWork& copy, std::uint64_t begin, std::uint64_t end) {
  const Extent& extent = copy.extent;
  std::vector<VkBufferCopy> rows;
  for (; begin < end; begin += rows.back().size) {
    const std::uint64_t row = begin / extent.width;
    const std::uint64_t column = begin % extent.width;
    const auto offset = [&](const Pitch& pitch) {
      return (row / extent.height * pitch.slice) + (row % extent.height * pitch.row) + column;
    };
    rows.push_back({offset(copy.from.pitch), offset(copy.to.pitch),
                    std::min(extent.width - column, end - begin)});
  }
  return rows;
}

void copyRows(std::byte* to, const std::byte* from, std::span<const VkBufferCopy> rows) {
  for (const VkBufferCopy& row : rows)
    std::memmove(to + row.dstOffset, from + row.srcOffset, row.size);
}

/// `rows` with one side's rows laid end to end.
std::vector<VkBufferCopy> packed(std::vector<VkBufferCopy> rows,
                                 VkDeviceSize VkBufferCopy::* side) {
  std::uint64_t offset = 0;
  for (VkBufferCopy& row : rows) {
    row.*side = offset;
    offset += row.size;
  }
  return rows;
}

void recordRows(Batch& batch, const CopyWork::Side& from, const CopyWork::Side& to,
                std::vector<VkBufferCopy> rows) {
  const trace::Span span(trace::Chain::Submit, "vkCmdCopyBuffer");
  for (VkBufferCopy& row : rows) {
    row.srcOffset += sliceOf(from.memory).offset() + from.offset;
    row.dstOffset += sliceOf(to.memory).offset() + to.offset;
  }
  batch.context().vk.vkCmdCopyBuffer(batch.commands().handle(), sliceOf(from.memory).buffer(),
                                     sliceOf(to.memory).buffer(), rows.size(), rows.data());
}

} // namespace

std::uint64_t bytesOf(const CopyWork& copy) {
  return copy.extent.width * copy.extent.height * copy.extent.depth;
}

void copyOnHost(const CopyWork& copy) {
  const auto start = [](const CopyWork::Side& side) {
    return side.memory ? side.memory->hostPointer() + side.offset : side.host;
  };
  copyRows(start(copy.to), start(copy.from), rowsOf(copy, 0, bytesOf(copy)));
}

void recordCopy(Batch& batch, const CopyWork& copy, std::uint64_t begin, std::uint64_t end) {
  const std::vector<VkBufferCopy> rows = rowsOf(copy, begin, end);
  if (copy.from.memory && copy.to.memory) {
    recordRows(batch, copy.from, copy.to, rows);
    return;
  }
  const Slice& staging = batch.stage(end - begin);
  const std::vector<VkBufferCopy> intoStaging = packed(rows, &VkBufferCopy::dstOffset);
  const std::vector<VkBufferCopy> fromStaging = packed(rows, &VkBufferCopy::srcOffset);
  if (copy.to.memory) {
    copyRows(staging.hostPointer(), copy.from.host, intoStaging);
    recordRows(batch, {&staging}, copy.to, fromStaging);
  } else {
    recordRows(batch, copy.from, {&staging}, intoStaging);
    batch.onRetirement([to = copy.to.host, &staging, fromStaging] {
      copyRows(to, staging.hostPointer(), fromStaging);
    });
  }
}

void recordFill(Batch& batch, const FillWork& fill) {
  const auto byteAt = [&](std::uint64_t offset) {
    return fill.pattern[offset % fill.pattern.size()];
  };
  const auto copyTiles = [&](std::uint64_t begin, std::uint64_t end) {
    if (begin == end)
      return;
    const std::uint64_t tileBytes = std::min(end - begin, kTileBytes);
    const Slice& tile = batch.stage(tileBytes);
    std::byte* bytes = tile.hostPointer();
    for (std::uint64_t offset = 0; offset < tileBytes; ++offset)
      bytes[offset] = byteAt(begin + offset);
    std::vector<VkBufferCopy> rows;
    for (; begin < end; begin += tileBytes)
      rows.push_back({0, begin, std::min(tileBytes, end - begin)});
    recordRows(batch, {&tile}, {fill.memory}, std::move(rows));
  };

  // vkCmdFillBuffer takes whole words that are all the same.
  std::array<std::byte, 4> word{byteAt(0), byteAt(1), byteAt(2), byteAt(3)};
  const std::uint64_t end = fill.offset + fill.size;
  const std::uint64_t wordsBegin = (fill.offset + 3) / 4 * 4;
  const std::uint64_t wordsEnd = end / 4 * 4;
  bool repeatsWord = wordsBegin < wordsEnd;
  for (std::size_t index = 0; index < fill.pattern.size(); ++index)
    repeatsWord &= fill.pattern[index] == word.at(index % 4);
  if (!repeatsWord) {
    copyTiles(fill.offset, end);
    return;
  }
  copyTiles(fill.offset, wordsBegin);
  copyTiles(wordsEnd, end);
  const trace::Span span(trace::Chain::Submit, "vkCmdFillBuffer");
  const Slice& slice = sliceOf(fill.memory);
  batch.context().vk.vkCmdFillBuffer(batch.commands().handle(), slice.buffer(),
                                     slice.offset() + wordsBegin, wordsEnd - wordsBegin,
                                     std::bit_cast<std::uint32_t>(word));
}

} // namespace cw::runtime::vulkan
