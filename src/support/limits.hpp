// Limits on input that several parts apply. docs/limits.md lists them with the rest.
#pragma once

#include "support/error.hpp"

#include <cstdint>
#include <string>

namespace cw {

/// Of one source, one included file or one SPIR-V module.
inline constexpr std::uint64_t kMaxSourceBytes = std::uint64_t{64} << 20;

inline void checkSourceSize(const std::string& name, std::uint64_t bytes) {
  if (bytes > kMaxSourceBytes)
    throw Error(ErrorKind::InvalidSource, name + ": error: it is larger than the limit of " +
                                              std::to_string(kMaxSourceBytes >> 20) + " MiB\n");
}

} // namespace cw
