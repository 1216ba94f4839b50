#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace cw {

/// The text of one cw.printf, or nothing if the format is not valid. `arguments` holds each value
/// at its natural alignment, and `stringAt` gives the text at the device address that a %s names.
std::optional<std::string>
formatDevicePrintf(std::string_view format, const std::byte* arguments,
                   const std::function<std::string(std::uint64_t)>& stringAt);

} // namespace cw
