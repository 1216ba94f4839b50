// Keeps an installed toolkit's headers from being found.
#include "frontend/cuda/cuda.hpp"
#include "frontend/cuda/file_systems.hpp"

#include <fmt/format.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace cw::frontend::cuda {
using namespace llvm;
namespace {

struct Library {
  StringLiteral prefix; ///< Of its headers' names.
  const char* name;
};

constexpr const char* kToolkit = "this part of NVIDIA's toolkit";
constexpr std::array kLibraries{
    Library{"cublas", "cuBLAS"},
    Library{"cufft", "cuFFT"},
    Library{"cusparse", "cuSPARSE"},
    Library{"cusolver", "cuSOLVER"},
    Library{"cudnn", "cuDNN"},
    Library{"curand", "this part of cuRAND (it has curand_kernel.h)"},
    Library{"thrust/", "Thrust"},
    Library{"cub/", "CUB"},
    Library{"npp", "NPP"},
    Library{"nccl", "NCCL"},
    Library{"nvrtc", "NVRTC"},
    Library{"cuda/", "this part of libcu++"},
    Library{"cuda", kToolkit},
    Library{"cupti", kToolkit},
    Library{"cccl/", kToolkit},
    Library{"crt/", kToolkit},
    Library{"cooperative_groups", kToolkit},
    Library{"sm_", kToolkit},
    Library{"nv", kToolkit},
};

const Library* libraryOf(StringRef header) {
  const auto* found =
      find_if(kLibraries, [&](const Library& each) { return header.starts_with(each.prefix); });
  return found == kLibraries.end() ? nullptr : found;
}

bool isHidden(const std::string& path) {
  for (std::size_t slash = path.find('/'); slash != std::string::npos;
       slash = path.find('/', slash + 1))
    if (libraryOf(StringRef(path).substr(slash + 1)) && holdsNvidiaHeaders(path.substr(0, slash)))
      return true;
  return false;
}

class HidingFileSystem final : public vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  ErrorOr<vfs::Status> status(const Twine& path) override {
    if (isHidden(path.str()))
      return std::errc::no_such_file_or_directory;
    return ProxyFileSystem::status(path);
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    if (isHidden(path.str()))
      return std::errc::no_such_file_or_directory;
    return ProxyFileSystem::openFileForRead(path);
  }
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> withoutNvidiaHeaders(IntrusiveRefCntPtr<vfs::FileSystem> disk) {
  return makeIntrusiveRefCnt<HidingFileSystem>(std::move(disk));
}

std::string explainMissingHeader(const std::string& diagnostics) {
  const auto [header, rest] = StringRef(diagnostics).split("fatal error: '").second.split('\'');
  if (!rest.starts_with(" file not found"))
    return "";
  if (const Library* library = libraryOf(header))
    return fmt::format("note: Crosswarp does not provide {}\n", library->name);
  return sys::fs::exists("/usr/include/c++")
             ? ""
             : "note: the standard C and C++ headers come with g++, which is not installed\n";
}

} // namespace cw::frontend::cuda
