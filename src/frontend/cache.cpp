// An entry is a list of strings that end in NUL (each path and its state, an empty one, the log)
// and then the program. The cache keeps apart the entries of different builds of the core.
#include "frontend/cache.hpp"

#include "support/digest.hpp"
#include "support/disk_cache.hpp"
#include "support/settings.hpp"

#include <algorithm>

namespace cw::frontend {
namespace {

std::string takeString(std::string_view& rest) {
  const std::string_view taken = rest.substr(0, rest.find('\0'));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return std::string(taken);
}

} // namespace

std::string cacheKey(const Source& source, ir::ProgramKind kind) {
  std::string key = digest({"source", std::to_string(static_cast<int>(source.dialect)),
                            std::to_string(static_cast<int>(kind)), source.name, source.text});
  key += settings().check; // The checker gets shaders without their guards.
  for (const std::string& option : source.options)
    key = digest({key, option});
  for (const auto& [name, text] : source.headers)
    key = digest({key, name, text});
  return key;
}

std::optional<Compiled> findCached(const std::string& key) {
  const std::optional<Bytes> entry = diskCache().get(key);
  if (!entry)
    return std::nullopt;
  std::string_view rest = asText(*entry);
  for (std::string path = takeString(rest); !path.empty(); path = takeString(rest))
    if (takeString(rest) != fileState(path))
      return std::nullopt;
  std::string log = takeString(rest);
  return Compiled{std::make_shared<ir::Program>(ir::deserialise(asBytes(rest))), std::move(log)};
}

void storeCached(const std::string& key, const Compiled& compiled, const FileStates& files) {
  std::string entry;
  const auto append = [&](std::string_view text) {
    entry.append(text.substr(0, text.find('\0'))).push_back('\0');
  };
  for (const auto& [path, state] : files)
    if (!path.empty()) {
      append(path);
      append(state);
    }
  append("");
  append(compiled.log);
  entry += asText(ir::serialise(*compiled.program));
  diskCache().put(key, asBytes(entry));
}

} // namespace cw::frontend
