// The host memory that the runtime has allocated, or freed lately. Needs commandMutex() held.
#pragma once

#include "check/shadow.hpp"

namespace cw::check {

struct Block {
  const void* buffer = nullptr; ///< Null once it is freed.
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  WrittenBytes written;
  bool isShared = false; ///< With the host, which may write it at any time.
};

/// The block that holds `address` or ends at it, or null.
Block* blockAt(std::uint64_t address);

/// A block may be freed and forgotten while a launch waits.
std::shared_ptr<Block> keep(const Block& block);

bool isReadOnly(const Block& block);

void forgetCommandsOn(const void* buffer);

} // namespace cw::check
