// What every fuzzer shares. Each has one source file, which includes this and defines fuzz().
#pragma once

#include "support/bytes.hpp"
#include "support/error.hpp"

#include <cstdint>

namespace cw {

/// May throw any Error but ErrorKind::Internal, which is a finding.
void fuzz(ByteView input);

inline void require(bool holds, const char* what) {
  if (!holds)
    internalError(what);
}

} // namespace cw

// NOLINTBEGIN(*-identifier-naming,misc-definitions-in-headers): libFuzzer's names
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    cw::fuzz(std::as_bytes(std::span(data, size)));
  } catch (const cw::Error& error) {
    if (error.kind() == cw::ErrorKind::Internal)
      throw;
  }
  return 0;
}

/// LLVM's headers would poison memory that its libraries, which are not instrumented, then use.
extern "C" const char* __asan_default_options() {
  return "allow_user_poisoning=0";
}
// NOLINTEND(*-identifier-naming,misc-definitions-in-headers)
