#include "frontend/clang/file_state.hpp"

#include "support/digest.hpp"
#include "support/limits.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace cw::frontend {
using namespace llvm;
namespace {

constexpr const char* kTooLarge = "too large";
constexpr const char* kSpecial = "pipe or device";

/// The state is taken before Clang reads the file, so an edit in between makes the entry stale.
class RecordingFileSystem final : public vfs::ProxyFileSystem {
public:
  explicit RecordingFileSystem(FileStates& states)
      : ProxyFileSystem(vfs::getRealFileSystem()), states_(states) {}

  ErrorOr<vfs::Status> status(const Twine& path) override {
    record(path.str());
    return ProxyFileSystem::status(path);
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    record(path.str());
    const std::string& state = states_[path.str()];
    if (state == kTooLarge)
      return std::errc::file_too_large;
    if (state == kSpecial && path.str() != "/dev/null") // It might never open, or never end.
      return std::errc::operation_not_supported;
    return ProxyFileSystem::openFileForRead(path);
  }

private:
  void record(const std::string& path) {
    if (!states_.contains(path))
      states_[path] = fileState(path);
  }

  FileStates& states_;
};

} // namespace

std::string fileState(const std::string& path) {
  sys::fs::file_status status;
  if (sys::fs::status(path, status))
    return "no file";
  if (is_directory(status))
    return "folder";
  if (!is_regular_file(status))
    return kSpecial;
  if (status.getSize() > kMaxSourceBytes)
    return kTooLarge;
  const auto contents = MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true);
  return contents ? digest(asBytes((*contents)->getBuffer())) : "unreadable";
}

IntrusiveRefCntPtr<vfs::FileSystem> recordingFileSystem(FileStates& states) {
  return makeIntrusiveRefCnt<RecordingFileSystem>(states);
}

} // namespace cw::frontend
