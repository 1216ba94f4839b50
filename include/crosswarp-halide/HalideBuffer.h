// Halide::Runtime::Buffer: a shaped view of memory that its copies share. It needs no library.
#pragma once

#include "halide/any_buffer.h"

#include <cassert>
#include <tuple>

/// A device's memory is always kept for reuse, up to a limit.
inline int halide_reuse_device_allocations(void*, bool) {
  return 0;
}

namespace Halide::Runtime {

constexpr int AnyDims = -1;

template <class T = void, int Dims = AnyDims>
class __attribute__((may_alias)) Buffer : public Internal::AnyBuffer {
  template <class... Args>
  using IfIntegers = Internal::IfIntegers<Args...>;
  template <class, int>
  friend class Buffer;
  using Shape = std::vector<halide_dimension_t>;
  using Sizes = std::vector<int>;
  using Writable = Buffer<std::remove_const_t<T>, Dims>;

public:
  using ElemType = T;
  static constexpr bool has_static_halide_type = !std::is_void_v<T>;
  static constexpr bool has_static_dimensions = Dims != AnyDims;
  using Element = std::conditional_t<has_static_halide_type, T, uint8_t>;
  static constexpr halide_type_t static_halide_type() {
    return halide_type_of<std::remove_const_t<Element>>();
  }
  static constexpr int static_dimensions() { return Dims; }

  Buffer() : AnyBuffer(static_halide_type(), nullptr, Shape(Dims > 0 ? Dims : 0)) {}

  /// These allocate zeroed memory, unless every size is 0. `order` lists the dimensions, innermost
  /// first.
  Buffer(halide_type_t type, const Sizes& sizes, const Sizes& order = {})
      : Buffer(type, nullptr, dense(sizes, order)) {
    if (sizes.empty() || *std::max_element(sizes.begin(), sizes.end()) > 0)
      allocate();
  }
  explicit Buffer(const Sizes& sizes, const Sizes& order = {})
      : Buffer(static_halide_type(), sizes, order) {}
  template <class... Args, class = IfIntegers<Args...>>
  explicit Buffer(int first, Args... rest) : Buffer(Sizes{first, static_cast<int>(rest)...}) {}
  template <class... Args, class = IfIntegers<Args...>>
  Buffer(halide_type_t type, int first, Args... rest)
      : Buffer(type, Sizes{first, static_cast<int>(rest)...}) {}

  /// These view memory that the caller owns. With none, the buffer is a bounds query.
  Buffer(halide_type_t type, const void* data, Shape shape)
      : AnyBuffer(type, data, std::move(shape)) {
    check();
  }
  Buffer(halide_type_t type, const void* data, const Sizes& sizes)
      : Buffer(type, data, dense(sizes)) {}
  Buffer(halide_type_t type, const void* data, int count, const halide_dimension_t* shape)
      : Buffer(type, data, Shape(shape, shape + count)) {}
  template <class... Args, class = IfIntegers<Args...>>
  Buffer(halide_type_t type, const void* data, int first, Args... rest)
      : Buffer(type, data, Sizes{first, static_cast<int>(rest)...}) {}
  Buffer(T* data, const Sizes& sizes) : Buffer(static_halide_type(), data, sizes) {}
  Buffer(T* data, const Shape& shape) : Buffer(static_halide_type(), data, shape) {}
  Buffer(T* data, int count, const halide_dimension_t* shape)
      : Buffer(static_halide_type(), data, count, shape) {}
  template <class... Args, class = IfIntegers<Args...>>
  explicit Buffer(T* data, int first, Args... rest)
      : Buffer(data, Sizes{first, static_cast<int>(rest)...}) {}
  template <class Row, size_t N>
  explicit Buffer(Row (&array)[N])
      : Buffer(halide_type_of<std::remove_cv_t<std::remove_all_extents_t<Row>>>(), array,
               sizesOf<Row[N]>()) {}
  explicit Buffer(const halide_buffer_t& raw) : AnyBuffer(raw) { check(); }

  /// Throws std::invalid_argument unless the type and the dimensions agree.
  template <class U, int D>
  Buffer(const Buffer<U, D>& other) : AnyBuffer(other) {
    static_assert(std::is_const_v<T> || !std::is_const_v<U>,
                  "this would make a const buffer writable");
    check();
  }
  template <class U, int D>
  Buffer& operator=(const Buffer<U, D>& other) {
    return *this = Buffer(other);
  }
  /// It can be passed by reference as a const or an untyped buffer.
  template <class U,
            class = std::enable_if_t<!std::is_same_v<U, T> &&
                                     (std::is_same_v<U, const T> || std::is_same_v<U, const void> ||
                                      (std::is_void_v<U> && !std::is_const_v<T>))>>
  operator Buffer<U, Dims>&() & {
    return reinterpret_cast<Buffer<U, Dims>&>(*this);
  }
  template <class U, int D>
  static bool can_convert_from(const Buffer<U, D>& other) {
    return (!has_static_halide_type || other.type() == static_halide_type()) &&
           (!has_static_dimensions || other.dimensions() == Dims);
  }
  template <class U, int D = Dims>
  Buffer<U, D>& as() & {
    auto& view = reinterpret_cast<Buffer<U, D>&>(*this);
    return view.check(), view;
  }
  template <class U, int D = Dims>
  Buffer<U, D> as() const& {
    return *this;
  }
  Buffer<const T, Dims> as_const() const { return *this; }

  static Buffer make_scalar(halide_type_t type = static_halide_type()) { return {type, Sizes()}; }
  static Buffer make_scalar(T* data) { return {data, Sizes()}; }
  static Buffer make_interleaved(halide_type_t type, int width, int height, int channels) {
    return Buffer(type, {width, height, channels}, Sizes{2, 0, 1});
  }
  static Buffer make_interleaved(int width, int height, int channels) {
    return make_interleaved(static_halide_type(), width, height, channels);
  }
  static Buffer make_interleaved(halide_type_t type, T* data, int width, int height, int channels) {
    return {type, data, dense({width, height, channels}, {2, 0, 1})};
  }
  static Buffer make_interleaved(T* data, int width, int height, int channels) {
    return make_interleaved(static_halide_type(), data, width, height, channels);
  }
  template <class U, int D>
  static Buffer make_with_shape_of(const Buffer<U, D>& other) {
    Buffer fresh(has_static_halide_type ? static_halide_type() : other.type(), nullptr,
                 other.packed());
    return fresh.allocate(), fresh;
  }

  void reset() { *this = Buffer(); }
  Buffer alias() const { return *this; }
  Writable copy() const { return copyIn({}); }
  Writable copy_to_interleaved() const { return copyIn({2, 0, 1}); }
  Writable copy_to_planar() const {
    Sizes order(shape_.size());
    std::iota(order.begin(), order.end(), 0);
    return copyIn(order);
  }

#define CW_HALIDE_VIEW(name, change, more, parameters, ...)                                        \
  Buffer<T, (Dims == AnyDims ? Dims : Dims + (more))> name parameters const {                      \
    Buffer<T> view = *this;                                                                        \
    return view.change(__VA_ARGS__), view;                                                         \
  }
  CW_HALIDE_VIEW(translated, translate, 0, (int d, int delta), d, delta)
  CW_HALIDE_VIEW(translated, translate, 0, (const Sizes& deltas), deltas)
  CW_HALIDE_VIEW(transposed, transpose, 0, (int a, int b), a, b)
  CW_HALIDE_VIEW(transposed, transpose, 0, (const Sizes& order), order)
  CW_HALIDE_VIEW(cropped, crop, 0, (int d, int first, int count), d, first, count)
  CW_HALIDE_VIEW(cropped, crop, 0, (const std::vector<std::pair<int, int>>& box), box)
  CW_HALIDE_VIEW(sliced, slice, -1, (int d), d)
  CW_HALIDE_VIEW(sliced, slice, -1, (int d, int at), d, at)
  CW_HALIDE_VIEW(embedded, embed, 1, (int d, int at = 0), d, at)
#undef CW_HALIDE_VIEW

  T* data() const { return reinterpret_cast<T*>(raw_.host); }
  T* begin() const { return reinterpret_cast<T*>(raw_.begin()); }
  T* end() const { return reinterpret_cast<T*>(raw_.end()); }

  /// An access brings the contents back from the device if they are newer there.
  template <class... Args, class = IfIntegers<Args...>>
  const Element& operator()(Args... coordinates) const {
    const int at[] = {static_cast<int>(coordinates)..., 0};
    return element(at, std::min<int>(sizeof...(Args), dimensions()));
  }
  template <class... Args, class = IfIntegers<Args...>>
  Element& operator()(Args... coordinates) {
    return forWriting(std::as_const(*this)(coordinates...));
  }
  const Element& operator()(const int* at) const { return element(at, dimensions()); }
  Element& operator()(const int* at) { return forWriting(element(at, dimensions())); }

  /// `action` takes one const int*, or an int for each of the dimensions that it wants to visit.
  template <class Action>
  const Buffer& for_each_element(Action&& action) const {
    Buffer<T> part = *this;
    while (part.dimensions() > arityOf<Action>() && number_of_elements() > 0)
      part.slice(part.dimensions() - 1);
    part.forEachRow([&](int* at) {
      for (int left = part.width(); left > 0; --left, ++at[0])
        withCoordinates(action, at);
    });
    return *this;
  }
  template <class Action, class... Others>
  Buffer& for_each_value(Action&& action, Others&&... others) {
    return forEachValue(action, *this, others...), *this;
  }
  template <class Action, class... Others>
  const Buffer& for_each_value(Action&& action, Others&&... others) const {
    return forEachValue(action, *this, others...), *this;
  }
  /// With a value, or with a function of the coordinates.
  template <class Source>
  Buffer& fill(Source&& source) {
    if constexpr (std::is_convertible_v<Source, Element>)
      for_each_value([value = static_cast<Element>(source)](Element& each) { each = value; });
    else
      for_each_element(
          [&](const int* at) { (*this)(at) = static_cast<Element>(withCoordinates(source, at)); });
    return *this;
  }
  bool all_equal(Element value) const {
    bool isEqual = true;
    for_each_value([&](Element each) { isEqual &= each == value; });
    return isEqual;
  }

private:
  template <class Array>
  static Sizes sizesOf() {
    Sizes sizes;
    if constexpr (std::is_array_v<Array>) {
      sizes = sizesOf<std::remove_extent_t<Array>>();
      sizes.push_back(std::extent_v<Array>);
    }
    return sizes;
  }

  template <class Action, class... Known>
  static constexpr int arityOf() {
    if constexpr (std::is_invocable_v<Action&, const int*> || sizeof...(Known) > 32)
      return INT32_MAX;
    else if constexpr (std::is_invocable_v<Action&, Known...>)
      return sizeof...(Known);
    else
      return arityOf<Action, Known..., int>();
  }

  template <class Action, class... Known>
  static decltype(auto) withCoordinates(Action& action, const int* at, Known... known) {
    if constexpr (std::is_invocable_v<Action&, const int*>)
      return action(at);
    else if constexpr (std::is_invocable_v<Action&, Known...> || sizeof...(Known) > 32)
      return action(known...);
    else
      return withCoordinates(action, at, known..., at[sizeof...(Known)]);
  }

  /// In the order of this buffer's memory.
  template <class Action, class... Buffers>
  void forEachValue(Action& action, Buffers&... buffers) const {
    const Sizes order = nesting();
    Shape nested;
    for (const int d : order)
      nested.push_back(shape_[d]);
    const Buffer rows(type(), nullptr, nested);
    Sizes at(order.size());
    rows.forEachRow([&](const int* first) {
      for (size_t i = 0; i < order.size(); ++i)
        at[order[i]] = first[i];
      const auto row = [&](auto... each) {
        for (ptrdiff_t i = 0, count = rows.width(); i < count; ++i)
          action(each.first[i * each.second]...);
      };
      row(std::pair(&buffers(std::as_const(at).data()),
                    order.empty() ? 0 : buffers.stride(order[0]))...);
    });
  }

  Writable copyIn(const Sizes& order) const {
    Writable fresh(type(), nullptr, packed(order));
    fresh.allocate();
    return fresh.copy_from(*this), fresh;
  }

  const Element& element(const int* at, int count) const {
    fetch();
    ptrdiff_t offset = 0;
    for (int d = 0; d < count; ++d)
      offset += static_cast<ptrdiff_t>(at[d] - raw_.dim[d].min) * raw_.dim[d].stride;
    return reinterpret_cast<const Element*>(raw_.host)[offset];
  }

  Element& forWriting(const Element& each) {
    if constexpr (!std::is_const_v<T>)
      set_host_dirty();
    return const_cast<Element&>(each);
  }

  void check() const {
    if ((raw_.host || dimensions() > 0) && !can_convert_from(*this))
      throw std::invalid_argument(
          "a buffer is used as one of another type or number of dimensions");
  }
};

} // namespace Halide::Runtime
