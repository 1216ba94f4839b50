// nvcc's flags, one on each line. What follows a NUL stands for every options file, so the disk is
// never read.
#include "fuzzer.hpp"
#include "support/files.hpp"
#include "tools/nvcc/options.hpp"

#include <llvm/ADT/StringExtras.h>

namespace cw {
namespace {

std::string_view& optionsFile() {
  static std::string_view contents;
  return contents;
}

} // namespace

Bytes readFile(const std::filesystem::path& /*file*/, std::uint64_t /*limitBytes*/) {
  return copyOf(asBytes(optionsFile()));
}

bool frontend::cuda::holdsNvidiaHeaders(const std::filesystem::path& folder) {
  return folder == "cuda";
}

void fuzz(ByteView input) {
  const auto [lines, file] = llvm::StringRef(asText(input)).split('\0');
  optionsFile() = file;
  nvcc::Words words;
  for (const llvm::StringRef line : llvm::split(lines, '\n'))
    words.push_back(line.str());
  nvcc::parseOptions(words);
}

} // namespace cw
