// nvcc takes a launch whose brackets an editor has spaced out, as if they were shift operators.
// Clang sees each file with those closed up, and with every other character where it was.
//
//   kernel << <grid, block>> >(x)   →   kernel <<< grid, block>>> (x)
#include "frontend/cuda/file_systems.hpp"

#include <llvm/Support/VirtualFileSystem.h>

namespace cw::frontend::cuda {
using namespace llvm;
namespace {

/// Where the comment or literal that starts at `at` ends, or `at` if none does.
std::size_t skipInert(StringRef text, std::size_t at) {
  const StringRef rest = text.substr(at);
  if (rest.starts_with("//") || rest.starts_with("/*"))
    return std::min(text.find(rest[1] == '/' ? "\n" : "*/", at + 2), text.size());
  if (rest[0] != '"' && rest[0] != '\'')
    return at;
  std::size_t end = at + 1;
  while (end < text.size() && text[end] != rest[0] && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return end;
}

std::string closeUp(StringRef text) {
  std::string closed = text.str();
  bool isOpen = false;
  for (std::size_t at = 0; at < text.size(); at = skipInert(text, at) + 1) {
    const StringRef rest = text.substr(at);
    const bool opens =
        rest.starts_with("<< <") && !text.take_front(at).rtrim().ends_with("operator");
    const bool closes = isOpen && rest.starts_with(">> >");
    if (opens || closes)
      std::swap(closed[at + 2], closed[at + 3]);
    isOpen = opens || rest.starts_with("<<<") || (isOpen && rest[0] != ';');
  }
  return closed;
}

class ClosedUpFile final : public vfs::File {
public:
  explicit ClosedUpFile(std::unique_ptr<vfs::File> file) : file_(std::move(file)) {}

  ErrorOr<vfs::Status> status() override { return file_->status(); }
  std::error_code close() override { return file_->close(); }

  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine& name, std::int64_t size,
                                                   bool terminated, bool isVolatile) override {
    auto buffer = file_->getBuffer(name, size, terminated, isVolatile);
    const StringRef text = buffer ? (*buffer)->getBuffer() : "";
    if ((!text.contains("<< <") && !text.contains(">> >")) || text.contains('\0'))
      return buffer;
    return MemoryBuffer::getMemBufferCopy(closeUp(text), name);
  }

private:
  std::unique_ptr<vfs::File> file_;
};

class ClosingFileSystem final : public vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    if (!file)
      return file;
    return std::make_unique<ClosedUpFile>(std::move(*file));
  }
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> withLaunchesClosedUp(IntrusiveRefCntPtr<vfs::FileSystem> disk) {
  return makeIntrusiveRefCnt<ClosingFileSystem>(std::move(disk));
}

} // namespace cw::frontend::cuda
