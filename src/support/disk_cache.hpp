// Compiled code kept between runs. The cache is disposable, so nothing here ever fails: a damaged
// entry is a miss, and a folder that cannot be written holds nothing new. It holds code that will
// run, so a folder or an entry that other users can write is not used.
#pragma once

#include "support/bytes.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cw {

/// Any number of threads and processes may share one folder.
class DiskCache {
public:
  /// When the entries pass `limitBytes`, those used least recently go. An empty `folder` disables
  /// the cache.
  DiskCache(const std::string& folder, std::uint64_t limitBytes);

  /// `key` is any bytes, of any length. Another build of the core never sees this one's entries.
  [[nodiscard]] std::optional<Bytes> get(std::string_view key) const;
  void put(std::string_view key, ByteView value) const;

private:
  std::string folder_;
  std::uint64_t limitBytes_;
};

/// The cache in CROSSWARP_CACHE_DIR. It is disabled under CROSSWARP_DUMP, as a hit runs no pass.
const DiskCache& diskCache();

} // namespace cw
