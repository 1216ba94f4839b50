// Compiled sources in the disk cache.
#pragma once

#include "frontend/clang/file_state.hpp"
#include "frontend/frontend.hpp"

#include <optional>

namespace cw::frontend {

struct CacheEntry {
  FileStates files; ///< It holds for as long as these do.
  Compiled compiled;
};

std::string cacheKey(const Source& source, ir::ProgramKind kind);

/// None if `bytes` are not an entry.
std::optional<CacheEntry> decodeEntry(ByteView bytes);

/// The stored result, unless a file that it depends on has changed.
std::optional<Compiled> findCached(const std::string& key);

void storeCached(const std::string& key, const CacheEntry& entry);

} // namespace cw::frontend
