// A source's entry in the disk cache, both as a file and as a value whose checksum was right.
#include "frontend/cache.hpp"

#include "fuzzer.hpp"
#include "support/disk_cache.hpp"
#include "support/files.hpp"

void cw::fuzz(ByteView input) {
  static const DiskCache kCache("cache", 1 << 20);
  static const std::filesystem::path kEntry = [] {
    std::filesystem::remove_all("cache");
    kCache.put("key", asBytes("value"));
    return std::filesystem::directory_iterator("cache/entries")->path();
  }();
  writeFileAtomically(kEntry, input);
  if (const std::optional<Bytes> found = kCache.get("key"))
    require(asText(*found) == "value", "a damaged entry is used");
  if (const std::optional<frontend::CacheEntry> entry = frontend::decodeEntry(input))
    require(!ir::serialise(*entry->compiled.program).empty(), "an entry has no program");
}
