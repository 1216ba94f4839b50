// How the disk looks to Clang when it compiles CUDA.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <string>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace cw::frontend::cuda {

/// NVIDIA's headers may lie in a folder that every compilation searches, such as /usr/include.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withoutNvidiaHeaders(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk);

/// A note to add to `diagnostics` if they say that one of them was not found, or nothing.
std::string explainMissingHeader(const std::string& diagnostics);

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withLaunchesClosedUp(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk);

} // namespace cw::frontend::cuda
