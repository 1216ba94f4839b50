#pragma once

#include "api/opencl/failure.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace cw::opencl {

/// A copy of a list of names and values that ends with a zero. Queries give it back as it came.
template <typename Property>
class Properties {
public:
  Properties() = default;

  /// Throws `invalidCode` for a name that is repeated or not in `known`.
  Properties(const Property* list, std::initializer_list<Property> known, cl_int invalidCode) {
    if (!list)
      return;
    for (; *list != 0; list += 2) {
      require(std::ranges::count(known, *list) != 0 && !find(*list), invalidCode);
      list_.insert(list_.end(), list, list + 2);
    }
    list_.push_back(0);
  }

  [[nodiscard]] std::optional<Property> find(Property name) const {
    for (std::size_t i = 0; i + 1 < list_.size(); i += 2)
      if (list_[i] == name)
        return list_[i + 1];
    return std::nullopt;
  }

  [[nodiscard]] const std::vector<Property>& list() const { return list_; }

private:
  std::vector<Property> list_;
};

} // namespace cw::opencl
