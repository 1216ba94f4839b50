#include "runtime/host_memory.hpp"

#include "support/error.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace cw::runtime {
namespace {

constexpr std::uint64_t kHugePageBytes = std::uint64_t{2} << 20;
constexpr std::uint64_t kAddressSpaceBytes = std::uint64_t{1} << 56;

// If every buffer began on a huge page, a[i], b[i] and c[i] would compete for one set of each
// cache, and a load would wait for an unrelated store with the same low address bits.
constexpr std::uint64_t kStaggerBytes = 4096 + 5 * kBufferAlignment;
constexpr std::uint64_t kStaggerSteps = 32;

std::uint64_t roundUp(std::uint64_t value, std::uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

[[noreturn]] void outOfMemory(std::uint64_t bytes) {
  throw Error(ErrorKind::OutOfMemory,
              fmt::format("cannot allocate {} bytes of host memory", bytes));
}

class HostMemory : public Memory {
public:
  explicit HostMemory(void* start = nullptr) : start_(static_cast<std::byte*>(start)) {}

  [[nodiscard]] std::uint64_t address() const override {
    return reinterpret_cast<std::uintptr_t>(start_);
  }
  [[nodiscard]] std::byte* hostPointer() const override { return start_; }

protected:
  std::byte* start_;
};

class HeapMemory final : public HostMemory {
public:
  explicit HeapMemory(std::uint64_t bytes)
      : HostMemory(std::aligned_alloc(kBufferAlignment, roundUp(bytes, kBufferAlignment))) {
    if (!start_)
      outOfMemory(bytes);
    // Real programs, ffmpeg among them, count on a new buffer being zero.
    std::memset(start_, 0, bytes);
  }
  ~HeapMemory() override { std::free(start_); }
};

class HugePageMemory final : public HostMemory {
public:
  explicit HugePageMemory(std::uint64_t bytes) {
    static std::atomic<std::uint64_t> count;
    const std::uint64_t stagger = count++ % kStaggerSteps * kStaggerBytes;
    mappedBytes_ = kHugePageBytes + stagger + bytes;
    mapping_ =
        ::mmap(nullptr, mappedBytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED)
      outOfMemory(bytes);
    auto* firstPage = reinterpret_cast<std::byte*>(
        roundUp(reinterpret_cast<std::uintptr_t>(mapping_), kHugePageBytes));
    ::madvise(firstPage, stagger + bytes, MADV_HUGEPAGE);
    start_ = firstPage + stagger;
  }
  ~HugePageMemory() override { ::munmap(mapping_, mappedBytes_); }

private:
  void* mapping_;
  std::uint64_t mappedBytes_;
};

} // namespace

std::unique_ptr<Memory> allocateHostMemory(std::uint64_t bytes) {
  if (bytes > kAddressSpaceBytes)
    outOfMemory(bytes);
  if (bytes >= kHugePageBytes)
    return std::make_unique<HugePageMemory>(bytes);
  return std::make_unique<HeapMemory>(bytes);
}

std::unique_ptr<Memory> borrowHostMemory(void* memory) {
  return std::make_unique<HostMemory>(memory);
}

} // namespace cw::runtime
