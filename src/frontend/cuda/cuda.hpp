// Single-source CUDA: object files for crosswarp-nvcc, and what the CUDA runtime finds in them.
#pragma once

#include "ir/program.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <span>

namespace cw::frontend::cuda {

/// The folder that is laid out as NVIDIA's toolkit is, with bin/, include/ and lib64/.
std::filesystem::path toolkit();

/// Whether `folder` holds NVIDIA's own headers, which are never read.
bool holdsNvidiaHeaders(const std::filesystem::path& folder);

struct Options {
  std::vector<std::string> arguments; ///< For Clang's driver, in both passes.
  bool relocatable = false;           ///< Device code is linked with that of other files.
  bool debug = false;                 ///< Device code has full debug information.
  bool fastMath = false;
  bool fuse = true; ///< Multiplications and additions.
};

// These two throw ErrorKind::InvalidSource with the diagnostics, and return the warnings.

/// The device code of `file`.
std::string compileDevice(const std::string& file, const Options& options, ir::Program& program);

/// Does what `hostArguments` ask of Clang's driver: -c, -E or -M. An object embeds `device`, as its
/// 64-bit size and then a program binary.
std::string compileHost(const std::string& file, const Options& options,
                        std::span<const std::string> hostArguments, const ir::Program* device);

/// Links relocatable device code. The result is kept in the disk cache.
std::shared_ptr<const ir::Program>
linkDevice(std::span<const std::shared_ptr<const ir::Program>> objects);

/// Beside a __managed__ variable is one with this suffix, which holds where it really is.
inline constexpr std::string_view kManagedSuffix = ".managed";
inline constexpr std::string_view kHeapVariable = "__cw_heap";

/// After its own, a kernel may take a Local argument and then a buffer of this name.
inline constexpr std::string_view kGridBarrierArgument = "__grid_barrier";

/// The value of `name(value)` among a kernel's attributes: symbol, launch_bounds or asserts.
std::optional<std::string> attributeOf(const ir::KernelInfo& kernel, std::string_view name);

} // namespace cw::frontend::cuda
