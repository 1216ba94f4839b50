// The part of Halide::Runtime::Buffer that does not depend on the type of its elements.
#pragma once

#include "../HalideRuntime.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

namespace Halide::Runtime::Internal {

template <class... Args>
using IfIntegers = std::enable_if_t<(std::is_convertible_v<Args, int> && ...)>;

class AnyBuffer {
public:
  /// A range of coordinates.
  class Dimension {
  public:
    struct iterator {
      int value;
      int operator*() const { return value; }
      iterator& operator++() { return ++value, *this; }
      bool operator!=(const iterator& other) const { return value != other.value; }
    };
    explicit Dimension(const halide_dimension_t& d) : d_(d) {}
    int min() const { return d_.min; }
    int max() const { return d_.min + d_.extent - 1; }
    int extent() const { return d_.extent; }
    int stride() const { return d_.stride; }
    iterator begin() const { return {min()}; }
    iterator end() const { return {max() + 1}; }

  private:
    halide_dimension_t d_;
  };

  halide_buffer_t* raw_buffer() { return &raw_; }
  const halide_buffer_t* raw_buffer() const { return &raw_; }
  operator halide_buffer_t*() { return &raw_; }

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
  bool contains(const std::vector<int>& at) const {
    int d = -1;
    return std::all_of(at.begin(), at.end(),
                       [&](int c) { return ++d, c >= min(d) && c <= dim(d).max(); });
  }
  template <class... Args, class = IfIntegers<Args...>>
  bool contains(Args... at) const {
    return contains(std::vector<int>{static_cast<int>(at)...});
  }

  bool host_dirty() const { return raw_.host_dirty(); }
  bool device_dirty() const { return raw_.device_dirty(); }
  bool has_device_allocation() const { return raw_.device != 0; }
  bool owns_host_memory() const { return memory_ != nullptr; }
  bool is_bounds_query() const { return raw_.is_bounds_query(); }
  void set_host_dirty(bool dirty = true) {
    if (dirty != host_dirty())
      raw_.set_host_dirty(dirty);
  }
  void set_device_dirty(bool dirty = true) { raw_.set_device_dirty(dirty); }
  int copy_to_host(void* context = nullptr) const {
    return device_dirty() ? raw_.device_interface->copy_to_host(context, &raw_) : 0;
  }
  int copy_to_device(const halide_device_interface_t* device, void* context = nullptr) {
    return device ? device->copy_to_device(context, &raw_) : halide_error_code_no_device_interface;
  }
  int device_malloc(const halide_device_interface_t* device, void* context = nullptr) {
    return copy_to_device(device, context);
  }
  int device_sync(void* context = nullptr) const {
    return raw_.device ? raw_.device_interface->device_sync(context, &raw_) : 0;
  }
  int device_free(void* context = nullptr) {
    return raw_.device ? raw_.device_interface->device_free(context, &raw_) : 0;
  }
  void device_deallocate() { device_free(); }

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
  void deallocate() {
    memory_.reset();
    raw_.host = nullptr;
    set_host_dirty(false);
  }

  void set_min(const std::vector<int>& mins) {
    for (size_t d = 0; d < mins.size(); ++d)
      shape_.at(d).min = mins[d];
  }
  template <class... Args, class = IfIntegers<Args...>>
  void set_min(Args... mins) {
    set_min(std::vector<int>{static_cast<int>(mins)...});
  }
  void translate(int d, int delta) { shape_.at(d).min += delta; }
  void translate(const std::vector<int>& deltas) {
    for (size_t d = 0; d < deltas.size(); ++d)
      shape_.at(d).min += deltas[d];
  }
  void transpose(int a, int b) { std::swap(shape_.at(a), shape_.at(b)); }
  /// Dimension d becomes dimension order[d].
  void transpose(const std::vector<int>& order) {
    const std::vector<halide_dimension_t> old = shape_;
    for (size_t d = 0; d < old.size(); ++d)
      shape_.at(order.at(d)) = old[d];
  }
  void crop(int d, int first, int count) {
    if (first < min(d) || count < 0 || count > dim(d).max() - first + 1)
      throw std::out_of_range("a crop must lie inside its buffer");
    if (raw_.host)
      raw_.host += static_cast<ptrdiff_t>(first - min(d)) * stride(d) * type().bytes();
    shape_[d] = {first, count, stride(d)};
  }
  void crop(const std::vector<std::pair<int, int>>& box) {
    for (size_t d = 0; d < box.size(); ++d)
      crop(static_cast<int>(d), box[d].first, box[d].second);
  }
  void slice(int d) { slice(d, min(d)); }
  void slice(int d, int at) {
    crop(d, at, 1);
    shape_.erase(shape_.begin() + d);
    bind();
  }
  void embed(int d, int at = 0) {
    if (d < 0 || d > dimensions())
      throw std::out_of_range("a new dimension must lie beside a buffer's own");
    shape_.insert(shape_.begin() + d,
                  halide_dimension_t(at, 1, d > 0 ? extent(d - 1) * stride(d - 1) : 1));
    bind();
  }
  void add_dimension() { embed(dimensions()); }
  void add_dimension_with_stride(int step) { add_dimension(), shape_.back().stride = step; }

  /// Copies the elements that the two have in common.
  void copy_from(AnyBuffer from) {
    if (from.type() != type() || from.dimensions() != dimensions())
      throw std::invalid_argument("copy_from needs a buffer of the same type and dimensions");
    from.fetch(), fetch();
    AnyBuffer to = *this;
    for (int d = 0; d < dimensions(); ++d) {
      const int first = std::max(min(d), from.min(d));
      const int count = std::min(dim(d).max(), from.dim(d).max()) - first + 1;
      if (count <= 0)
        return;
      to.crop(d, first, count), from.crop(d, first, count);
    }
    const ptrdiff_t bytes = type().bytes(), count = to.width();
    const ptrdiff_t toStep = to.step() * bytes, fromStep = from.step() * bytes;
    const bool isDense = toStep == bytes && fromStep == bytes;
    to.forEachRow([&](const int* at) {
      uint8_t* target = to.raw_.address_of(at);
      const uint8_t* source = from.raw_.address_of(at);
      for (ptrdiff_t i = 0; i < (isDense ? 1 : count); ++i)
        std::memmove(target + i * toStep, source + i * fromStep, isDense ? count * bytes : bytes);
    });
    set_host_dirty();
  }

  AnyBuffer(const AnyBuffer& other) : AnyBuffer(other.raw_) { memory_ = other.memory_; }
  AnyBuffer& operator=(AnyBuffer other) {
    std::swap(raw_, other.raw_);
    shape_.swap(other.shape_);
    memory_.swap(other.memory_);
    return *this;
  }
  ~AnyBuffer() { device_free(); }

protected:
  AnyBuffer(halide_type_t type, const void* data, std::vector<halide_dimension_t> shape)
      : shape_(std::move(shape)) {
    raw_.type = type;
    raw_.host = static_cast<uint8_t*>(const_cast<void*>(data));
    bind();
  }
  explicit AnyBuffer(const halide_buffer_t& raw)
      : raw_(raw), shape_(raw.dim, raw.dim + raw.dimensions) {
    bind();
    if (raw_.device)
      raw_.device_interface->device_retain(nullptr, &raw_);
  }

  /// `order` lists the dimensions, innermost first.
  static std::vector<halide_dimension_t> dense(const std::vector<int>& sizes,
                                               const std::vector<int>& order = {}) {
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

  /// Its dimensions as they lie in memory, innermost first.
  std::vector<int> nesting() const {
    std::vector<int> order(shape_.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](int a, int b) {
      return std::pair(std::abs(stride(a)), a) < std::pair(std::abs(stride(b)), b);
    });
    return order;
  }

  /// The same coordinates with no gaps, nested in `order` or else as they are now.
  std::vector<halide_dimension_t> packed(const std::vector<int>& order = {}) const {
    std::vector<int> sizes;
    for (const halide_dimension_t& d : shape_)
      sizes.push_back(d.extent);
    std::vector<halide_dimension_t> shape = dense(sizes, order.empty() ? nesting() : order);
    for (size_t d = 0; d < shape.size(); ++d)
      shape[d].min = shape_[d].min;
    return shape;
  }

  /// `action` gets the coordinates of each row's first element, and may change the first of them.
  template <class Action>
  void forEachRow(Action action) const {
    std::vector<int> at(shape_.size() + 1);
    for (size_t d = 0; d < shape_.size(); ++d)
      at[d] = shape_[d].min;
    for (size_t left = number_of_elements(), first = at[0]; left > 0; left -= width()) {
      at[0] = static_cast<int>(first);
      action(at.data());
      for (size_t d = 1; d < shape_.size() && ++at[d] == shape_[d].min + shape_[d].extent; ++d)
        at[d] = shape_[d].min;
    }
  }

  ptrdiff_t step() const { return shape_.empty() ? 0 : shape_[0].stride; }
  void fetch() const {
    if (device_dirty() && copy_to_host() != 0)
      throw std::runtime_error("a buffer could not be copied back from the device");
  }
  void bind() {
    raw_.dimensions = static_cast<int>(shape_.size());
    raw_.dim = shape_.data();
  }

  mutable halide_buffer_t raw_{};
  std::vector<halide_dimension_t> shape_;
  std::shared_ptr<void> memory_;
};

} // namespace Halide::Runtime::Internal
