#include "frontend/clang/file_state.hpp"

#include "support/digest.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace cw::frontend {
using namespace llvm;
namespace {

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
  const sys::fs::file_type type = sys::fs::get_file_type(path);
  if (type == sys::fs::file_type::directory_file)
    return "folder";
  if (type != sys::fs::file_type::regular_file)
    return "no file";
  const auto contents = MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true);
  return contents ? digest(asBytes((*contents)->getBuffer())) : "unreadable";
}

IntrusiveRefCntPtr<vfs::FileSystem> recordingFileSystem(FileStates& states) {
  return makeIntrusiveRefCnt<RecordingFileSystem>(states);
}

} // namespace cw::frontend
