#pragma once

#include "api/opencl/failure.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <type_traits>
#include <vector>

namespace cw::opencl {

/// The result of a clGet...Info query: a number, a handle, text, or an array.
class Answer {
public:
  /// No bytes at all.
  Answer() = default;

  template <typename T>
    requires std::is_scalar_v<T>
  Answer(T value) : Answer(&value, sizeof(T)) {} // NOLINT(bugprone-sizeof-expression): handles
  Answer(bool value) : Answer(static_cast<cl_bool>(value)) {}

  Answer(std::string text) : bytes_(std::move(text)) { bytes_.push_back('\0'); }
  Answer(const char* text) : Answer(std::string(text)) {}

  template <std::ranges::contiguous_range Array>
  static Answer array(const Array& values) {
    return {std::data(values), std::size(values) * sizeof(std::ranges::range_value_t<Array>)};
  }

  /// One size_t for each dimension.
  static Answer sizes(const std::array<cl_uint, 3>& values) {
    return array(std::array<std::size_t, 3>{values[0], values[1], values[2]});
  }

  /// Gives the answer to the caller, through the last three parameters of every query.
  void deliver(std::size_t capacity, void* value, std::size_t* size) const {
    if (value) {
      require(capacity >= bytes_.size(), CL_INVALID_VALUE);
      std::ranges::copy(bytes_, static_cast<char*>(value));
    }
    if (size)
      *size = bytes_.size();
  }

private:
  Answer(const void* data, std::size_t size) : bytes_(static_cast<const char*>(data), size) {}

  std::string bytes_;
};

/// The handles of objects, given pointers to them.
template <std::ranges::range Objects>
auto handlesOf(const Objects& objects) {
  std::vector<decltype((*objects.begin())->handle())> handles;
  handles.reserve(std::size(objects));
  for (const auto& object : objects)
    handles.push_back(object->handle());
  return handles;
}

/// Names with a separator between them, as lists of extensions and kernels are given.
template <std::ranges::range Named>
std::string joinNames(const Named& items, char separator) {
  std::string text;
  for (const auto& item : items) {
    if (!text.empty())
      text += separator;
    text += item.name;
  }
  return text;
}

} // namespace cw::opencl
