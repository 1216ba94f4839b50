#pragma once

#include "maths/format.hpp"

#include <vector>

namespace cw::test::maths {

/// Every combination of special values, then `count` seeded random operands that favour the places
/// where functions go wrong. `signature` is as in math_operations.def.
std::vector<Operands> inputs(std::string_view signature, const Format& format, std::size_t count);

} // namespace cw::test::maths
