#include "check/call_site.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include <filesystem>
#include <fstream>
#include <mutex>

namespace cw::check {
using namespace llvm;
namespace {

std::string lineOf(const std::string& path, unsigned number) {
  std::ifstream file(path);
  std::string line;
  for (unsigned read = 0; read < number; ++read)
    if (!std::getline(file, line))
      return {};
  return StringRef(line).rtrim().str();
}

Step locate(const void* returnAddress) {
  Dl_info info;
  link_map* loaded = nullptr;
  if (::dladdr1(returnAddress, &info, reinterpret_cast<void**>(&loaded), RTLD_DL_LINKMAP) == 0)
    return {};
  const std::uint64_t address =
      reinterpret_cast<std::uintptr_t>(returnAddress) - 1 - loaded->l_addr;
  const auto file = expectedToOptional(
      object::ObjectFile::createObjectFile(*loaded->l_name ? loaded->l_name : "/proc/self/exe"));
  const std::optional<DILineInfo> line =
      file ? DWARFContext::create(*file->getBinary(), DWARFContext::ProcessDebugRelocations::Ignore,
                                  nullptr, "", consumeError, consumeError)
                 ->getLineInfoForAddress({address},
                                         {DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath})
           : std::nullopt;
  if (!line || line->Line == 0)
    return {.what =
                fmt::format(" (at {}+{:#x})",
                            std::filesystem::path(info.dli_fname).filename().string(), address)};
  return {.file = line->FileName, .line = line->Line, .text = lineOf(line->FileName, line->Line)};
}

} // namespace

Step callSite(const void* returnAddress, const std::string& what) {
  static std::mutex mutex;
  static std::map<const void*, Step> known;
  const std::scoped_lock lock(mutex);
  const auto [entry, isNew] = known.try_emplace(returnAddress);
  if (isNew)
    entry->second = locate(returnAddress);
  Step step = entry->second;
  step.what.insert(0, what);
  return step;
}

} // namespace cw::check
