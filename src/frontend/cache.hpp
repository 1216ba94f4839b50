// Compiled sources in the disk cache.
#pragma once

#include "frontend/clang/file_state.hpp"
#include "frontend/frontend.hpp"

#include <optional>

namespace cw::frontend {

std::string cacheKey(const Source& source, ir::ProgramKind kind);

/// The stored result, unless a file that it depends on has changed.
std::optional<Compiled> findCached(const std::string& key);

void storeCached(const std::string& key, const Compiled& compiled, const FileStates& files);

} // namespace cw::frontend
