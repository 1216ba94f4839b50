// Whole files. Failures are ErrorKind::Io, and name the file and the cause.
#pragma once

#include "support/bytes.hpp"

#include <filesystem>

namespace cw {

Bytes readFile(const std::filesystem::path& file);

/// Readers see the old contents or the new, never a part, and a failure leaves the old. Something
/// that cannot be replaced, such as a pipe or a terminal, is written in place.
void writeFileAtomically(const std::filesystem::path& file, ByteView contents);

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
