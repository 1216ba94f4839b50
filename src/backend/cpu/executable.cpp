#include "backend/cpu/executable.hpp"

#include "backend/cpu/call_generated.hpp"
#include "backend/cpu/fiber.hpp"
#include "backend/cpu/loaded_object.hpp"
#include "backend/cpu/local_memory.hpp"
#include "backend/cpu/reference_executor.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <cstring>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace cw::cpu {
namespace {

/// For spilt registers, for printf and for recursion.
constexpr std::size_t kVectorStackSlack = std::size_t{16} << 20;
constexpr std::size_t kReferenceStackSlack = std::size_t{1} << 20;

/// Kernels round to nearest and never trap, whatever the host's thread has chosen.
class FloatingPointMode {
public:
  explicit FloatingPointMode(bool flushesSubnormals)
      : saved_(read()), wanted_(kDefault | (flushesSubnormals ? kFlushBits : 0)) {
    if (differs())
      write(wanted_);
  }
  ~FloatingPointMode() {
    if (differs())
      write(saved_);
  }
  FloatingPointMode(const FloatingPointMode&) = delete;
  FloatingPointMode& operator=(const FloatingPointMode&) = delete;

private:
#if defined(__x86_64__)
  static constexpr std::uint64_t kDefault = 0x1f80;
  static constexpr std::uint64_t kStatusBits = 0x3f;
  static constexpr std::uint64_t kFlushBits = 0x8040;
  static std::uint64_t read() { return _mm_getcsr(); }
  static void write(std::uint64_t mode) { _mm_setcsr(mode); }
#else
  static constexpr std::uint64_t kDefault = 0;
  static constexpr std::uint64_t kStatusBits = 0;
  static constexpr std::uint64_t kFlushBits = 1 << 24;
  static std::uint64_t read() { return __builtin_arm_rsr64("fpcr"); }
  static void write(std::uint64_t mode) { __builtin_arm_wsr64("fpcr", mode); }
#endif
  [[nodiscard]] bool differs() const { return (saved_ & ~kStatusBits) != wanted_; }

  std::uint64_t saved_;
  std::uint64_t wanted_;
};

/// Steps through a run of groups.
class GroupCursor {
public:
  GroupCursor(const Launch& launch, const VariantHeader& header, std::uint64_t first,
              std::uint64_t last)
      : left_(last - first) {
    const ir::Grid& grid = launch.grid;
    context_.globalSize = grid.size;
    context_.globalOffset = grid.offset;
    context_.enqueuedLocalSize = grid.group;
    context_.dimensions = grid.dimensions;
    context_.arguments = launch.arguments;
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      const std::uint64_t count = context_.groupCount[dimension] = grid.groupCount(dimension);
      moveTo(dimension, first % count);
      first /= count;
    }
    placeLocalMemory(header, launch.dynamicLocalBytes);
  }

  [[nodiscard]] bool done() const { return left_ == 0; }
  [[nodiscard]] const Context& context() const { return context_; }

  void advance() {
    --left_;
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      const std::uint64_t next = context_.groupId[dimension] + 1;
      const bool wraps = next == context_.groupCount[dimension];
      moveTo(dimension, wraps ? 0 : next);
      if (!wraps)
        return;
    }
  }

private:
  void moveTo(unsigned dimension, std::uint64_t group) {
    const std::uint64_t size = context_.enqueuedLocalSize[dimension];
    context_.groupId[dimension] = group;
    context_.localSize[dimension] = std::min(size, context_.globalSize[dimension] - (group * size));
  }

  void placeLocalMemory(const VariantHeader& header, std::uint64_t dynamicBytes) {
    const auto alignUp = [](std::byte* pointer, std::uint64_t alignment) {
      return pointer + (-reinterpret_cast<std::uintptr_t>(pointer) & (alignment - 1));
    };
    const std::uint64_t alignment =
        std::max<std::uint64_t>(header.staticLocalAlignment, ir::kLocalAlignment);
    context_.staticLocal = alignUp(
        reserveLocalMemory(header.staticLocalBytes + dynamicBytes + (2 * alignment)), alignment);
    context_.dynamicLocal = alignUp(context_.staticLocal + header.staticLocalBytes, alignment);
  }

  Context context_{};
  std::uint64_t left_;
};

bool runVectorised(Entry entry, GroupCursor& cursor, std::size_t stackBytes) {
  thread_local std::unique_ptr<Fiber> fiber;
  if (!fiber || fiber->stackBytes() < stackBytes)
    fiber = std::make_unique<Fiber>(2 * stackBytes);
  auto loop = [&] {
    for (; !cursor.done(); cursor.advance())
      callGenerated(entry, &cursor.context());
  };
  fiber->start([](void* body) { (*static_cast<decltype(loop)*>(body))(); }, &loop);
  return fiber->hasReturned();
}

bool runReference(Entry entry, GroupCursor& cursor, std::size_t stackBytes) {
  for (; !cursor.done(); cursor.advance())
    if (!reference::runGroup(entry, cursor.context(), stackBytes))
      return false;
  return true;
}

} // namespace

struct Executable::State {
  State(const VariantHeader& header, ByteView rest)
      : header(header), declined(asText(rest.first(header.declinedLength))),
        remarks(asText(rest.subspan(header.declinedLength, header.remarksLength))),
        object(rest.subspan(header.declinedLength + header.remarksLength)) {}

  VariantHeader header;
  std::string declined;
  std::string remarks;
  LoadedObject object;
};

Executable::Executable(ByteView compiled) {
  VariantHeader header;
  std::memcpy(&header, compiled.data(), sizeof header);
  state_ = std::make_unique<State>(header, compiled.subspan(sizeof header));
}

Executable::~Executable() = default;

unsigned Executable::lanes() const {
  return state_->header.lanes;
}

ir::Grid Executable::gridFor(const ir::Grid& grid, unsigned threads) const {
  ir::Grid turned = grid;
  const unsigned along = state_->header.rowDimension;
  std::swap(turned.size[0], turned.size[along]);
  std::swap(turned.offset[0], turned.offset[along]);
  std::swap(turned.group[0], turned.group[along]);
  return state_->header.mergesGroups ? regroup(turned, threads, lanes()) : turned;
}

const std::string& Executable::declined() const {
  return state_->declined;
}

std::string Executable::remarks() const {
  return declined().empty() ? state_->remarks : "not vectorised: " + declined() + '\n';
}

void Executable::runGroups(const Launch& launch, std::uint64_t first, std::uint64_t last) const {
  const VariantHeader& header = state_->header;
  const Entry entry = state_->object.entry();
  const FloatingPointMode mode(header.flushesSubnormals);
  GroupCursor cursor(launch, header, first, last);
  bool completed = false;
  if (header.lanes == 0) {
    completed = runReference(entry, cursor, header.stackBytes + kReferenceStackSlack);
  } else {
    const auto [width, height, depth] = launch.grid.group;
    const std::uint64_t packs = std::uint64_t{((width - 1) / header.lanes) + 1} * height * depth;
    completed = runVectorised(
        entry, cursor, header.stackBytes + (packs * header.stackBytesPerPack) + kVectorStackSlack);
  }
  if (!completed)
    throw Error(ErrorKind::DeviceFault, "the kernel trapped");
}

} // namespace cw::cpu
