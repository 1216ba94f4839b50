#include "support/files.hpp"

#include "support/error.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>

namespace cw {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const char* verb, const fs::path& file, const std::string& cause) {
  throw Error(ErrorKind::Io, std::string("cannot ") + verb + " '" + file.string() + "': " + cause);
}

[[noreturn]] void fail(const char* verb, const fs::path& file, int code) {
  fail(verb, file, std::generic_category().message(code));
}

} // namespace

FileDescriptor::~FileDescriptor() {
  if (descriptor_ >= 0)
    ::close(descriptor_);
}

bool FileDescriptor::write(ByteView bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0)
      bytes = bytes.subspan(written);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

Bytes readFile(const fs::path& file, std::uint64_t limitBytes) {
  const FileDescriptor input(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!input || ::fstat(input.get(), &status) != 0)
    fail("read", file, errno);
  const auto checkSize = [&](std::uint64_t size) {
    if (size > limitBytes)
      fail("read", file,
           "it is larger than the limit of " + std::to_string(limitBytes >> 20) + " MiB");
  };
  checkSize(status.st_size);

  // The size is only a hint: pipes and the files of /proc report none.
  Bytes contents(std::max<std::size_t>(status.st_size + 1, 4096));
  std::size_t size = 0;
  while (const ssize_t count = ::read(input.get(), &contents[size], contents.size() - size)) {
    if (count > 0)
      size += count;
    else if (errno != EINTR)
      fail("read", file, errno);
    checkSize(size);
    if (size == contents.size())
      contents.resize(std::min(2 * size, limitBytes) + 1);
  }
  contents.resize(size);
  return contents;
}

std::string temporaryName() {
  return ".crosswarp-" + std::to_string(::gettid()) + '-' + std::to_string(std::random_device()());
}

void writeFileAtomically(const fs::path& file, ByteView contents) {
  struct stat old{};
  const bool exists = ::stat(file.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const FileDescriptor output(::open(file.c_str(), O_WRONLY | O_CLOEXEC));
    if (!output || !output.write(contents))
      fail("write", file, errno);
    return;
  }

  std::error_code error;
  const fs::path target = exists ? fs::canonical(file, error) : file; // A link stays a link.
  if (error)
    fail("write", file, error.value());
  const fs::path temporary = target.parent_path() / temporaryName();
  const FileDescriptor output(
      ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!output)
    fail("write", file, errno);
  if (exists)
    ::fchmod(output.get(), old.st_mode & ACCESSPERMS);
  if (!output.write(contents) || ::rename(temporary.c_str(), target.c_str()) != 0) {
    const int code = errno;
    ::unlink(temporary.c_str());
    fail("write", file, code);
  }
}

} // namespace cw
