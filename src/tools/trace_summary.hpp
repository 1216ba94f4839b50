#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cw::tools {

/// The table that ends `crosswarp trace`, from the JSON of a trace and the program's whole time.
/// Throws ErrorKind::InvalidBinary if the trace is damaged.
std::string summariseTrace(std::string_view trace, std::int64_t elapsedNanoseconds);

} // namespace cw::tools
