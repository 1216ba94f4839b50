#include "runtime/cuda/pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace cw::runtime::cuda {
namespace {

/// There are eight sizes to each doubling, but no step is finer or coarser than the driver's.
std::uint64_t blockSizeFor(std::uint64_t bytes) {
  const std::uint64_t step = std::clamp<std::uint64_t>(std::bit_floor(bytes) / 8, 512, 2 << 20);
  return (bytes + step - 1) / step * step;
}

} // namespace

class Pool::Block final : public Memory {
public:
  Block(Pool& pool, Address address, std::uint64_t bytes)
      : pool_(pool), address_(address), bytes_(bytes) {}
  ~Block() override { pool_.recycle(address_, bytes_); }

  [[nodiscard]] std::uint64_t address() const override { return address_; }

  [[nodiscard]] std::byte* hostPointer() const override {
    return pool_.sharing_ == Sharing::None ? nullptr : cuda::hostPointer(address_);
  }

private:
  Pool& pool_;
  Address address_;
  std::uint64_t bytes_;
};

std::unique_ptr<Memory> Pool::allocate(std::uint64_t bytes) {
  const std::uint64_t size = blockSizeFor(bytes);
  {
    const std::scoped_lock lock(mutex_);
    const auto fit = idle_.lower_bound(size);
    if (fit != idle_.end() && fit->first <= size + (size / 8)) {
      auto block = std::make_unique<Block>(*this, fit->second, fit->first);
      idleBytes_ -= fit->first;
      idle_.erase(fit);
      return block;
    }
  }
  const Context::Scope scope(context_);
  Address address = 0;
  context_.driver.check(
      withRoom([&] { return obtain(address, size); }),
      fmt::format("allocate {} bytes {}", bytes,
                  sharing_ == Sharing::Pinned ? "of pinned host memory" : "on the GPU"));
  return std::make_unique<Block>(*this, address, size);
}

Result Pool::obtain(Address& address, std::uint64_t bytes) const {
  const Driver& driver = context_.driver;
  if (sharing_ != Sharing::Managed)
    return (sharing_ == Sharing::Pinned ? driver.memAllocHost : driver.memAlloc)(&address, bytes);
  // The driver would grant more than is free, but using it can hang the GPU.
  std::size_t free = 0;
  std::size_t total = 0;
  if (const Result result = driver.memGetInfo(&free, &total); result != Result::Success)
    return result;
  return bytes > free ? Result::OutOfMemory
                      : driver.memAllocManaged(&address, bytes, kAttachGlobal);
}

void Pool::recycle(Address address, std::uint64_t bytes) {
  {
    const std::scoped_lock lock(mutex_);
    idle_.emplace(bytes, address);
    idleBytes_ += bytes;
  }
  trim(idleLimit_);
}

bool Pool::trim(std::uint64_t limit) {
  for (bool freed = false;; freed = true) {
    std::unique_lock lock(mutex_);
    if (idleBytes_ <= limit)
      return freed;
    const auto largest = idle_.extract(std::prev(idle_.end()));
    idleBytes_ -= largest.key();
    lock.unlock();
    const Context::Scope scope(context_);
    const Driver& driver = context_.driver;
    (sharing_ == Sharing::Pinned ? driver.memFreeHost : driver.memFree)(largest.mapped());
  }
}

} // namespace cw::runtime::cuda
