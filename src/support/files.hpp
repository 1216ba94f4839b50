// Whole files. Failures are ErrorKind::Io, and name the file and the cause.
#pragma once

#include "support/bytes.hpp"

#include <cstdint>
#include <filesystem>

namespace cw {

/// It is a failure for the file to hold more than `limitBytes`.
Bytes readFile(const std::filesystem::path& file, std::uint64_t limitBytes = UINT64_MAX);

/// Readers see the old contents or the new, never a part, and a failure leaves the old. Something
/// that cannot be replaced, such as a pipe or a terminal, is written in place.
void writeFileAtomically(const std::filesystem::path& file, ByteView contents);

/// A new name, which begins ".crosswarp-", for a file that is renamed once it is complete.
std::string temporaryName();

/// Owns a POSIX file descriptor, or none if it is negative.
class FileDescriptor {
public:
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  ~FileDescriptor();
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;

  [[nodiscard]] int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

  /// Returns false, with errno set, unless all of `bytes` were written.
  [[nodiscard]] bool write(ByteView bytes) const;

private:
  int descriptor_;
};

} // namespace cw
