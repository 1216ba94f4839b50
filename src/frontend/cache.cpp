// Entries need no version: the cache keeps apart those of different builds of the core.
#include "frontend/cache.hpp"

#include "support/archive.hpp"
#include "support/digest.hpp"
#include "support/disk_cache.hpp"
#include "support/settings.hpp"

namespace cw::frontend {

std::string cacheKey(const Source& source, ir::ProgramKind kind) {
  // The checker gets shaders without their guards.
  return digest({"source", settings().check, asText(pack(source, kind))});
}

std::optional<CacheEntry> decodeEntry(ByteView bytes) {
  try {
    auto entry = unpack<CacheEntry>(bytes);
    if (!entry.compiled.program)
      return std::nullopt;
    return entry;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Compiled> findCached(const std::string& key) {
  const std::optional<Bytes> bytes = diskCache().get(key);
  std::optional<CacheEntry> entry = bytes ? decodeEntry(*bytes) : std::nullopt;
  if (!entry)
    return std::nullopt;
  for (const auto& [path, state] : entry->files)
    if (state != fileState(path))
      return std::nullopt;
  return std::move(entry->compiled);
}

void storeCached(const std::string& key, const CacheEntry& entry) {
  diskCache().put(key, pack(entry));
}

} // namespace cw::frontend
