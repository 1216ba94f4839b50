#pragma once

#include <string_view>

namespace cw {

/// Editors on Windows put one at the start of UTF-8.
inline std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

} // namespace cw
