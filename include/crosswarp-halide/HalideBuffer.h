// Halide::Runtime::Buffer: a shaped view of memory that its copies share. It needs no library.
#pragma once

#include "HalideRuntime.h"

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

namespace Halide::Runtime {

constexpr int AnyDims = -1;

template <class T = void, int Dims = AnyDims>
class __attribute__((may_alias)) Buffer {
  template <class... Args>
  using IfIntegers = std::enable_if_t<(std::is_convertible_v<Args, int> && ...)>;
  template <class, int>
  friend class Buffer;

public:
  using ElemType = T;
  static constexpr bool has_static_halide_type = !std::is_void_v<T>;
  static constexpr bool has_static_dimensions = Dims != AnyDims;
  using Element = std::conditional_t<has_static_halide_type, T, uint8_t>;
  static constexpr halide_type_t static_halide_type() { return halide_type_of<Element>(); }
  static constexpr int static_dimensions() { return Dims; }

  class Dimension {
  public:
    explicit Dimension(const halide_dimension_t& d) : d_(d) {}
    int min() const { return d_.min; }
    int max() const { return d_.min + d_.extent - 1; }
    int extent() const { return d_.extent; }
    int stride() const { return d_.stride; }

  private:
    halide_dimension_t d_;
  };

  Buffer() { raw_.type = static_halide_type(); }

  /// These allocate zeroed memory. `order` lists the dimensions, innermost first.
  Buffer(halide_type_t type, const std::vector<int>& sizes, const std::vector<int>& order = {})
      : Buffer(type, nullptr, dense(sizes, order)) {
    allocate();
  }
  explicit Buffer(const std::vector<int>& sizes, const std::vector<int>& order = {})
      : Buffer(static_halide_type(), sizes, order) {}
  template <class... Args, class = IfIntegers<Args...>>
  explicit Buffer(int first, Args... rest)
      : Buffer(std::vector<int>{first, static_cast<int>(rest)...}) {}
  template <class... Args, class = IfIntegers<Args...>>
  Buffer(halide_type_t type, int first, Args... rest)
      : Buffer(type, std::vector<int>{first, static_cast<int>(rest)...}) {}

  /// These view memory that the caller owns.
  Buffer(halide_type_t type, const void* data, std::vector<halide_dimension_t> shape)
      : shape_(std::move(shape)) {
    raw_.type = type;
    raw_.host = static_cast<uint8_t*>(const_cast<void*>(data));
    bind();
  }
  Buffer(halide_type_t type, const void* data, const std::vector<int>& sizes)
      : Buffer(type, data, dense(sizes, {})) {}
  Buffer(T* data, const std::vector<int>& sizes) : Buffer(static_halide_type(), data, sizes) {}
  Buffer(T* data, int dimensions, const halide_dimension_t* shape)
      : Buffer(static_halide_type(), data, std::vector(shape, shape + dimensions)) {}
  template <class... Args, class = IfIntegers<Args...>>
  explicit Buffer(T* data, int first, Args... rest)
      : Buffer(data, std::vector<int>{first, static_cast<int>(rest)...}) {}
  template <class... Args, class = IfIntegers<Args...>>
  Buffer(halide_type_t type, void* data, int first, Args... rest)
      : Buffer(type, data, std::vector<int>{first, static_cast<int>(rest)...}) {}
  explicit Buffer(const halide_buffer_t& raw) { share(raw); }

  Buffer(const Buffer& other) : memory_(other.memory_) { share(other.raw_); }
  /// Throws std::invalid_argument unless the type and the dimensions agree.
  template <class U, int D>
  Buffer(const Buffer<U, D>& other) : memory_(other.memory_) {
    static_assert(std::is_const_v<T> || !std::is_const_v<U>,
                  "this would make a const buffer writable");
    share(other.raw_);
  }
  Buffer& operator=(Buffer other) {
    std::swap(raw_, other.raw_);
    shape_.swap(other.shape_);
    memory_.swap(other.memory_);
    return *this;
  }
  ~Buffer() { device_free(); }

  static Buffer make_scalar(halide_type_t type = static_halide_type()) {
    return {type, std::vector<int>()};
  }
  static Buffer make_interleaved(halide_type_t type, int width, int height, int channels) {
    return Buffer(type, {width, height, channels}, std::vector{2, 0, 1});
  }
  static Buffer make_interleaved(int width, int height, int channels) {
    return make_interleaved(static_halide_type(), width, height, channels);
  }
  static Buffer make_interleaved(T* data, int width, int height, int channels) {
    return {static_halide_type(), data, dense({width, height, channels}, {2, 0, 1})};
  }
  template <class U, int D>
  static Buffer make_with_shape_of(const Buffer<U, D>& other) {
    return other.template blank<T, Dims>(has_static_halide_type ? static_halide_type()
                                                                : other.type());
  }

  halide_buffer_t* raw_buffer() { return &raw_; }
  const halide_buffer_t* raw_buffer() const { return &raw_; }
  operator halide_buffer_t*() { return &raw_; }
  template <class U, int D = Dims>
  Buffer<U, D> as() const {
    return *this;
  }

  halide_type_t type() const { return raw_.type; }
  int dimensions() const { return raw_.dimensions; }
  Dimension dim(int d) const { return Dimension(shape_.at(d)); }
  int min(int d) const { return dim(d).min(); }
  int extent(int d) const { return dim(d).extent(); }
  int stride(int d) const { return dim(d).stride(); }
  int width() const { return dimensions() > 0 ? extent(0) : 1; }
  int height() const { return dimensions() > 1 ? extent(1) : 1; }
  int channels() const { return dimensions() > 2 ? extent(2) : 1; }
  int left() const { return min(0); }
  int right() const { return dim(0).max(); }
  int top() const { return min(1); }
  int bottom() const { return dim(1).max(); }
  size_t number_of_elements() const { return raw_.number_of_elements(); }
  size_t size_in_bytes() const { return raw_.size_in_bytes(); }
  T* data() const { return reinterpret_cast<T*>(raw_.host); }
  T* begin() const { return reinterpret_cast<T*>(raw_.begin()); }
  T* end() const { return reinterpret_cast<T*>(raw_.end()); }
  template <class... Args>
  bool contains(Args... coordinates) const {
    int d = 0;
    return ((++d, coordinates >= min(d - 1) && coordinates <= dim(d - 1).max()) && ...);
  }

  /// An access brings the contents back from the device if they are newer there.
  template <class... Args, class = IfIntegers<Args...>>
  const Element& operator()(Args... coordinates) const {
    const int at[] = {static_cast<int>(coordinates)..., 0};
    return *reinterpret_cast<const Element*>(
        address(at, std::min<int>(sizeof...(Args), dimensions()), sizeof(Element)));
  }
  template <class... Args, class = IfIntegers<Args...>>
  Element& operator()(Args... coordinates) {
    const Element& element = std::as_const(*this)(coordinates...);
    set_host_dirty();
    return const_cast<Element&>(element);
  }
  const Element& operator()(const int* at) const {
    return *reinterpret_cast<const Element*>(address(at, dimensions(), sizeof(Element)));
  }
  Element& operator()(const int* at) {
    const Element& element = std::as_const(*this)(at);
    set_host_dirty();
    return const_cast<Element&>(element);
  }

  bool host_dirty() const { return raw_.host_dirty(); }
  bool device_dirty() const { return raw_.device_dirty(); }
  bool has_device_allocation() const { return raw_.device != 0; }
  bool is_bounds_query() const { return raw_.is_bounds_query(); }
  void set_host_dirty(bool dirty = true) {
    if (dirty != host_dirty())
      raw_.set_host_dirty(dirty);
  }
  void set_device_dirty(bool dirty = true) { raw_.set_device_dirty(dirty); }
  int copy_to_host() const {
    return device_dirty() ? raw_.device_interface->copy_to_host(nullptr, &raw_) : 0;
  }
  int device_sync() const {
    return raw_.device ? raw_.device_interface->device_sync(nullptr, &raw_) : 0;
  }
  int device_free() { return raw_.device ? raw_.device_interface->device_free(nullptr, &raw_) : 0; }

  /// Gives it new, zeroed memory for its shape.
  void allocate() {
    constexpr size_t kAlignment = 128;
    device_free();
    memory_.reset(std::calloc(size_in_bytes() + kAlignment, 1), std::free);
    if (!memory_)
      throw std::bad_alloc();
    raw_.host = reinterpret_cast<uint8_t*>((reinterpret_cast<size_t>(memory_.get()) + kAlignment) &
                                           -kAlignment) -
                raw_.begin_offset() * type().bytes();
  }

  void set_min(const std::vector<int>& mins) {
    for (size_t d = 0; d < mins.size(); ++d)
      shape_.at(d).min = mins[d];
  }
  template <class... Args, class = IfIntegers<Args...>>
  void set_min(Args... mins) {
    set_min(std::vector<int>{mins...});
  }
  void translate(int d, int delta) { shape_.at(d).min += delta; }
  void transpose(int a, int b) { std::swap(shape_.at(a), shape_.at(b)); }
  void crop(int d, int first, int count) {
    if (first < min(d) || count < 0 || count > dim(d).max() - first + 1)
      throw std::out_of_range("a crop must lie inside its buffer");
    raw_.host += static_cast<ptrdiff_t>(first - min(d)) * stride(d) * type().bytes();
    shape_[d] = {first, count, stride(d)};
  }
  void crop(const std::vector<std::pair<int, int>>& box) {
    for (size_t d = 0; d < box.size(); ++d)
      crop(static_cast<int>(d), box[d].first, box[d].second);
  }
  Buffer translated(int d, int delta) const {
    return changed([&](Buffer& b) { b.translate(d, delta); });
  }
  Buffer transposed(int a, int c) const {
    return changed([&](Buffer& b) { b.transpose(a, c); });
  }
  Buffer cropped(int d, int first, int count) const {
    return changed([&](Buffer& b) { b.crop(d, first, count); });
  }
  Buffer cropped(const std::vector<std::pair<int, int>>& box) const {
    return changed([&](Buffer& b) { b.crop(box); });
  }
  Buffer<T, (Dims > 0 ? Dims - 1 : Dims)> sliced(int d, int at) const {
    Buffer<T> view = cropped(d, at, 1);
    view.shape_.erase(view.shape_.begin() + d);
    view.bind();
    return view;
  }
  Buffer<T, (Dims >= 0 ? Dims + 1 : Dims)> embedded(int d, int at = 0) const {
    Buffer<T> view = *this;
    view.shape_.insert(view.shape_.begin() + d, {at, 1, 0});
    view.bind();
    return view;
  }

  Buffer<std::remove_const_t<T>, Dims> copy() const {
    auto fresh = blank<std::remove_const_t<T>, Dims>(type());
    fresh.copy_from(*this);
    return fresh;
  }
  /// Copies the elements that the two have in common.
  template <class U, int D>
  void copy_from(const Buffer<U, D>& other) {
    if (other.type() != type() || other.dimensions() != dimensions())
      throw std::invalid_argument("copy_from needs a buffer of the same type and dimensions");
    const int bytes = type().bytes();
    for_each_element([&](const int* at) {
      for (int d = 0; d < dimensions(); ++d)
        if (at[d] < other.min(d) || at[d] > other.dim(d).max())
          return;
      std::memcpy(address(at, dimensions(), bytes), other.address(at, dimensions(), bytes), bytes);
    });
    set_host_dirty();
  }

  /// `action` takes the coordinates, as ints or as one const int*.
  template <class Action>
  void for_each_element(Action&& action) const {
    std::vector<int> at(shape_.size() + 1);
    for (int d = 0; d < dimensions(); ++d)
      at[d] = min(d);
    for (size_t left = number_of_elements(); left > 0; --left) {
      withCoordinates(action, at.data());
      for (size_t d = 0; d < shape_.size() && ++at[d] == shape_[d].min + shape_[d].extent; ++d)
        at[d] = shape_[d].min;
    }
  }
  template <class Action, class... Others>
  Buffer& for_each_value(Action&& action, Others&&... others) {
    for_each_element([&](const int* at) { action((*this)(at), others(at)...); });
    return *this;
  }
  template <class Action, class... Others>
  const Buffer& for_each_value(Action&& action, Others&&... others) const {
    for_each_element([&](const int* at) { action((*this)(at), others(at)...); });
    return *this;
  }
  /// With a value, or with a function of the coordinates.
  template <class Source>
  Buffer& fill(Source&& source) {
    for_each_element([&](const int* at) {
      if constexpr (std::is_arithmetic_v<std::decay_t<Source>>)
        (*this)(at) = static_cast<Element>(source);
      else
        (*this)(at) = static_cast<Element>(withCoordinates(source, at));
    });
    return *this;
  }
  bool all_equal(Element value) const {
    bool isEqual = true;
    for_each_value([&](Element each) { isEqual &= each == value; });
    return isEqual;
  }

private:
  static std::vector<halide_dimension_t> dense(const std::vector<int>& sizes,
                                               const std::vector<int>& order) {
    std::vector<halide_dimension_t> shape(sizes.size());
    int64_t stride = 1;
    for (size_t i = 0; i < sizes.size(); ++i) {
      const size_t d = order.empty() ? i : static_cast<size_t>(order.at(i));
      if (sizes.at(d) < 0 || stride > INT32_MAX)
        throw std::length_error(
            "a buffer's sizes must not be negative, and its strides must fit an int");
      shape[d] = {0, sizes[d], static_cast<int>(stride)};
      stride *= sizes[d];
    }
    return shape;
  }

  template <class Action, class... Known>
  static decltype(auto) withCoordinates(Action& action, const int* at, Known... known) {
    if constexpr (std::is_invocable_v<Action&, const int*>)
      return action(at);
    else if constexpr (std::is_invocable_v<Action&, Known...> || sizeof...(Known) > 16)
      return action(known...);
    else
      return withCoordinates(action, at, known..., at[sizeof...(Known)]);
  }

  template <class U, int D>
  Buffer<U, D> blank(halide_type_t newType) const {
    std::vector<int> sizes, mins, order(shape_.size());
    for (const halide_dimension_t& d : shape_) {
      sizes.push_back(d.extent);
      mins.push_back(d.min);
    }
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](int a, int b) {
      return std::pair(std::abs(stride(a)), a) < std::pair(std::abs(stride(b)), b);
    });
    Buffer<U, D> fresh(newType, sizes, order);
    fresh.set_min(mins);
    return fresh;
  }

  template <class Change>
  Buffer changed(Change change) const {
    Buffer view = *this;
    change(view);
    return view;
  }

  uint8_t* address(const int* at, int count, ptrdiff_t bytes) const {
    if (device_dirty() && copy_to_host() != 0)
      throw std::runtime_error("a buffer could not be copied back from the device");
    ptrdiff_t offset = 0;
    for (int d = 0; d < count; ++d)
      offset += static_cast<ptrdiff_t>(at[d] - shape_[d].min) * shape_[d].stride;
    return raw_.host + offset * bytes;
  }

  void bind() {
    raw_.dimensions = static_cast<int>(shape_.size());
    raw_.dim = shape_.data();
    if (!raw_.host && shape_.empty())
      return;
    if ((has_static_halide_type && type() != static_halide_type()) ||
        (has_static_dimensions && dimensions() != Dims))
      throw std::invalid_argument(
          "a buffer is used as one of another type or number of dimensions");
  }

  void share(const halide_buffer_t& raw) {
    raw_ = raw;
    shape_.assign(raw.dim, raw.dim + raw.dimensions);
    bind();
    if (raw_.device)
      raw_.device_interface->device_retain(nullptr, &raw_);
  }

  mutable halide_buffer_t raw_{};
  std::vector<halide_dimension_t> shape_;
  std::shared_ptr<void> memory_;
};

} // namespace Halide::Runtime
