// What a compilation saw on disk. Its result holds for as long as every path is in the same state:
// a header that appears earlier on the search path changes it as surely as one that is edited.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <map>
#include <string>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace cw::frontend {

/// From a path, as it was looked up, to its fileState().
using FileStates = std::map<std::string, std::string>;

/// The digest of a file's contents, or a word for whatever else is at `path`.
std::string fileState(const std::string& path);

/// The disk, with each look-up noted in `states`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recordingFileSystem(FileStates& states);

} // namespace cw::frontend
