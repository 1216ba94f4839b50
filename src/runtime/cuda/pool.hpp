// Keeps freed memory for the next allocation, since the driver's own calls are slow and freeing
// waits for every stream.
#pragma once

#include "runtime/cuda/context.hpp"
#include "runtime/device.hpp"

#include <map>

namespace cw::runtime::cuda {

/// Outlives what it allocates.
class Pool {
public:
  /// Keeps at most `idleLimit` bytes that are not in use.
  Pool(const Context& context, Sharing sharing, std::uint64_t idleLimit)
      : context_(context), sharing_(sharing), idleLimit_(idleLimit) {}

  /// Throws ErrorKind::OutOfMemory.
  [[nodiscard]] std::unique_ptr<Memory> allocate(std::uint64_t bytes);

  /// Calls the driver through `call`, and if that runs out of memory, again with the pool emptied.
  template <class Call>
  Result withRoom(const Call& call) {
    const Result result = call();
    return result == Result::OutOfMemory && trim(0) ? call() : result;
  }

private:
  class Block;

  Result obtain(Address& address, std::uint64_t bytes) const;
  void recycle(Address address, std::uint64_t bytes);

  /// Frees the largest idle blocks until at most `limit` bytes are left. Returns whether any went.
  bool trim(std::uint64_t limit);

  const Context& context_;
  Sharing sharing_;
  std::uint64_t idleLimit_;

  std::mutex mutex_;
  std::multimap<std::uint64_t, Address> idle_; ///< By size.
  std::uint64_t idleBytes_ = 0;
};

} // namespace cw::runtime::cuda
