#include "runtime/cuda/transfers.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace cw::runtime::cuda {
namespace {

/// The host copies one piece while the GPU copies another.
constexpr std::uint64_t kPieceBytes = std::uint64_t{4} << 20;
constexpr std::uint64_t kMostStagedBytes = std::uint64_t{64} << 20;
/// The most that the driver takes.
constexpr std::uint64_t kMaxPitch = std::numeric_limits<std::int32_t>::max();

/// Rows of bytes, on the host or on the GPU.
struct Rows {
  Address first;
  std::uint64_t pitch;
};

struct Piece {
  Rows from;
  Rows to;
  std::uint64_t width;
  std::uint64_t height;
};

/// Cuts `copy` into pieces of at most `limit` bytes.
template <class Visit>
void forEachPiece(const CopyWork& copy, std::uint64_t limit, const Visit& visit) {
  const auto [width, height, depth] = copy.extent;
  const bool rowByRow = std::max(copy.from.pitch.row, copy.to.pitch.row) > kMaxPitch;
  const std::uint64_t rows = rowByRow ? 1 : std::max<std::uint64_t>(limit / width, 1);
  for (std::uint64_t z = 0; z < depth; ++z)
    for (std::uint64_t y = 0; y < height; y += rows)
      for (std::uint64_t x = 0; x < width; x += limit) {
        const auto rowsOf = [&](const CopyWork::Side& side) -> Rows {
          const Address start = side.memory ? side.memory->address() + side.offset
                                            : reinterpret_cast<std::uintptr_t>(side.host);
          return {start + (z * side.pitch.slice) + (y * side.pitch.row) + x, side.pitch.row};
        };
        visit(Piece{rowsOf(copy.from), rowsOf(copy.to), std::min(limit, width - x),
                    std::min(rows, height - y)});
      }
}

void copyOnHost(const Piece& piece) {
  for (std::uint64_t row = 0; row < piece.height; ++row)
    std::memcpy(hostPointer(piece.to.first + (row * piece.to.pitch)),
                hostPointer(piece.from.first + (row * piece.from.pitch)), piece.width);
}

void copyOnGpu(const Piece& piece, const Progress& progress) {
  const Driver& driver = progress.driver();
  const Copy2D rows{.from = {.address = piece.from.first, .pitch = piece.from.pitch},
                    .to = {.address = piece.to.first, .pitch = piece.to.pitch},
                    .width = piece.width,
                    .height = piece.height};
  driver.check(piece.height == 1 ? driver.memcpyAsync(piece.to.first, piece.from.first, piece.width,
                                                      progress.stream())
                                 : driver.memcpy2DAsync(&rows, progress.stream()),
               "copy memory");
}

void stage(const Piece& piece, bool isUpload, Ticket ticket, Progress& progress, Pool& pinned) {
  const Rows host = isUpload ? piece.from : piece.to;
  const ByteView span(hostPointer(host.first), ((piece.height - 1) * host.pitch) + piece.width);
  const std::uint64_t bytes = piece.width * piece.height;
  // Pinning is slow, so what the GPU has finished with is taken back before any more is asked for.
  if (progress.stagedBytes() >= kPieceBytes)
    progress.poll();
  while (progress.stagedBytes() + bytes > kMostStagedBytes ||
         (isUpload && progress.willWrite(span)))
    progress.waitForNext();

  Checkpoint checkpoint{
      .ticket = ticket - 1, .staging = pinned.allocate(bytes), .stagedBytes = bytes};
  const Rows staged{checkpoint.staging->address(), piece.width};
  const Piece in{piece.from, staged, piece.width, piece.height};
  const Piece out{staged, piece.to, piece.width, piece.height};
  if (isUpload) {
    copyOnHost(in);
    copyOnGpu(out, progress);
  } else {
    copyOnGpu(in, progress);
    checkpoint.then = [out] { copyOnHost(out); };
    checkpoint.written = span;
  }
  progress.add(std::move(checkpoint));
}

/// The shortest start of `pattern` that gives it when repeated.
ByteView periodOf(ByteView pattern) {
  while (pattern.size() > 1 &&
         std::ranges::equal(pattern.first(pattern.size() / 2), pattern.last(pattern.size() / 2)))
    pattern = pattern.first(pattern.size() / 2);
  return pattern;
}

/// `pattern` has 1, 2 or 4 bytes.
void setMemory(Address first, std::uint64_t bytes, ByteView pattern, const Progress& progress) {
  const Driver& driver = progress.driver();
  std::uint32_t value = 0;
  std::memcpy(&value, pattern.data(), pattern.size());
  const auto set = [&](auto call) {
    driver.check(call(first, value, bytes / pattern.size(), progress.stream()), "fill memory");
  };
  if (pattern.size() == 1)
    set(driver.memsetD8Async);
  else if (pattern.size() == 2)
    set(driver.memsetD16Async);
  else
    set(driver.memsetD32Async);
}

} // namespace

void submitCopy(const CopyWork& copy, Ticket ticket, Progress& progress, Pool& pinned) {
  if (copy.from.memory && copy.to.memory)
    forEachPiece(copy, std::numeric_limits<std::int64_t>::max(),
                 [&](const Piece& piece) { copyOnGpu(piece, progress); });
  else
    forEachPiece(copy, kPieceBytes, [&](const Piece& piece) {
      stage(piece, /*isUpload=*/copy.to.memory != nullptr, ticket, progress, pinned);
    });
}

void submitFill(const FillWork& fill, const Progress& progress) {
  constexpr std::size_t kWord = sizeof(std::uint32_t);
  const Address first = fill.memory->address() + fill.offset;
  const ByteView pattern = periodOf(fill.pattern);
  if (pattern.size() <= kWord) {
    setMemory(first, fill.size, pattern, progress);
    return;
  }
  // The driver repeats at most a word, so a longer pattern is written once and then doubled.
  for (std::size_t at = 0; at < pattern.size(); at += kWord)
    setMemory(first + at, kWord, pattern.subspan(at, kWord), progress);
  for (std::uint64_t done = pattern.size(); done < fill.size; done *= 2)
    copyOnGpu({{first}, {first + done}, std::min(done, fill.size - done), 1}, progress);
}

} // namespace cw::runtime::cuda
