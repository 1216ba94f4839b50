// The sources that this process has compiled from memory, for the checker to quote.
#pragma once

#include <optional>
#include <string>

namespace cw {

struct SourceText {
  std::string name;
  std::string text;
};

/// `digest` is the program's. Does nothing unless CROSSWARP_CHECK is set.
void rememberSource(const std::string& digest, const std::string& name, const std::string& text);
std::optional<SourceText> rememberedSource(const std::string& digest);

} // namespace cw
