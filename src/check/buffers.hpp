// The host memory that the runtime has allocated, or freed lately. Needs commandMutex() held.
#pragma once

#include "check/shadow.hpp"

namespace cw::check {

struct Block {
  const void* buffer = nullptr; ///< Null once it is freed.
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  WrittenBytes written;
};

/// The block that holds `address` or ends at it, or null.
Block* blockAt(std::uint64_t address);

bool isReadOnly(const Block& block);

void forgetCommandsOn(const void* buffer);

} // namespace cw::check
