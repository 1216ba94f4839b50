// The forms of VALUE in NAME=VALUE. What is mistyped throws ErrorKind::InvalidArgument, with a
// message that reads on from "argument 'x' is float*, but ".
#pragma once

#include "ir/kernel_info.hpp"
#include "tools/array.hpp"

#include <functional>
#include <span>

namespace cw::tools {

/// `3`, `0.5` or `1,2,3,4`: stores exactly as many scalars as `type` has.
void parseNumbers(std::string_view value, const ir::DataType& type, std::span<std::byte> result);

/// `local[4096]`: gives the bytes.
std::uint64_t parseLocal(std::string_view value);

/// An array that is yet to be written, so that its memory can be asked of the device first.
struct ArrayValue {
  ArrayType type;
  std::function<void(std::span<std::byte>)> write;
};

/// Whether `value` is meant as an array: a file, or something with a shape.
bool looksLikeArray(const std::string& value);

/// `in.npy`, `photo.png` or `f32[8,8]:rand`, checked against the `element` that the kernel sees.
/// `seed` decides the random values.
ArrayValue parseArray(const std::string& value, const ir::DataType& element,
                      const std::string& seed);

/// Whether it is a shader's array or matrix with gaps, whose elements are fields named by number.
/// parseNumbers takes all of its numbers as one list.
bool isPaddedArray(const ir::DataType& type);

} // namespace cw::tools
