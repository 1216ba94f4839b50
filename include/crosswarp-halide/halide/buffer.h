// Halide::Buffer: a named handle on a Runtime::Buffer, which an expression can read.
#pragma once

#include "../HalideBuffer.h"
#include "expr.h"
#include "target.h"

namespace Halide {

using Runtime::AnyDims;

namespace Internal {
struct BufferContents {
  Runtime::Buffer<> buffer;
  std::string name; ///< Unique.
};
std::shared_ptr<BufferContents> makeContents(const Runtime::Buffer<>& buffer,
                                             const std::string& name);
std::shared_ptr<cw::pipeline::Parameter>
parameterOf(const std::shared_ptr<BufferContents>& contents);
Expr readBuffer(const std::shared_ptr<BufferContents>& contents, const std::vector<Expr>& args);
} // namespace Internal

/// Every API means the selected device.
const halide_device_interface_t*
    get_device_interface_for_device_api(DeviceAPI = {}, const Target& = {}, const char* = nullptr);

template <class T = void, int Dims = AnyDims>
class Buffer;

/// Copies refer to the same buffer, shape and all.
template <class T, int Dims>
class Buffer {
  using View = Runtime::Buffer<T, Dims>;
  template <class, int>
  friend class Buffer;
  template <class... Args>
  using IfIntegers =
      std::enable_if_t<((std::is_arithmetic_v<Args> || std::is_enum_v<Args>) && ...)>;

  template <class... Args>
  using IfSizes =
      std::enable_if_t<!(std::is_convertible_v<Args, const halide_dimension_t*> || ...)>;

public:
  using ElemType = T;
  static constexpr bool has_static_halide_type = View::has_static_halide_type;
  static constexpr bool has_static_dimensions = View::has_static_dimensions;
  static constexpr halide_type_t static_halide_type() { return View::static_halide_type(); }
  static constexpr int static_dimensions() { return Dims; }

  Buffer() = default;
  template <class U, int D>
  Buffer(const Runtime::Buffer<U, D>& view, const std::string& name = "")
      : contents_(Internal::makeContents(reinterpret_cast<const Runtime::Buffer<>&>(view), name)) {
    check();
  }
  template <class U, int D>
  Buffer(const Buffer<U, D>& other) : contents_(other.contents_) {
    check();
  }

  explicit Buffer(const std::vector<int>& sizes, const std::string& name = "")
      : Buffer(View(sizes), name) {}
  Buffer(const std::vector<int>& sizes, const std::vector<int>& order, const std::string& name = "")
      : Buffer(View(sizes, order), name) {}
  Buffer(Type type, const std::vector<int>& sizes, const std::string& name = "")
      : Buffer(View(type, sizes), name) {}
  Buffer(T* data, const std::vector<int>& sizes, const std::string& name = "")
      : Buffer(View(data, sizes), name) {}
  explicit Buffer(const halide_buffer_t& raw, const std::string& name = "")
      : Buffer(View(raw), name) {}
  Buffer(T* data, int count, const halide_dimension_t* shape, const std::string& name = "")
      : Buffer(View(data, count, shape), name) {}
  Buffer(Type type, const void* data, int count, const halide_dimension_t* shape,
         const std::string& name = "")
      : Buffer(View(type, data, count, shape), name) {}
  Buffer(Type type, const void* data, const std::vector<int>& sizes, const std::string& name = "")
      : Buffer(View(type, data, sizes), name) {}
  Buffer(Type type, const std::vector<int>& sizes, const std::vector<int>& order,
         const std::string& name = "")
      : Buffer(View(type, sizes, order), name) {}
  template <class Row, size_t N>
  explicit Buffer(Row (&array)[N], const std::string& name = "") : Buffer(View(array), name) {}
  /// The sizes, and then perhaps a name.
  template <class... Rest>
  explicit Buffer(int first, const Rest&... rest) : Buffer(static_halide_type(), first, rest...) {}
  template <class... Rest>
  Buffer(Type type, int first, const Rest&... rest) {
    const Sizes sizes(first, rest...);
    *this = Buffer(type, sizes.list, sizes.name);
  }
  template <class... Rest, class = IfSizes<Rest...>>
  Buffer(T* data, int first, const Rest&... rest)
      : Buffer(static_halide_type(), data, first, rest...) {}
  template <class... Rest, class = IfSizes<Rest...>>
  Buffer(Type type, const void* data, int first, const Rest&... rest) {
    const Sizes sizes(first, rest...);
    *this = Buffer(type, data, sizes.list, sizes.name);
  }

  static Buffer make_scalar(const std::string& name = "") { return {View::make_scalar(), name}; }
  static Buffer make_scalar(Type type, const std::string& name = "") {
    return {View::make_scalar(type), name};
  }
  static Buffer make_scalar(T* data, const std::string& name = "") {
    return {View::make_scalar(data), name};
  }
  template <class... Args>
  static Buffer make_interleaved(Args... args) {
    return View::make_interleaved(args...);
  }
  template <class U, int D>
  static Buffer make_with_shape_of(const Buffer<U, D>& other) {
    return View::make_with_shape_of(*other.get());
  }

  template <class U, int D>
  static Buffer make_with_shape_of(const Runtime::Buffer<U, D>& other) {
    return View::make_with_shape_of(other);
  }
  template <class U, int D>
  static bool can_convert_from(const Buffer<U, D>& other) {
    return !other.defined() || View::can_convert_from(*other.get());
  }

  bool defined() const { return contents_ != nullptr; }
  void set_name(const std::string& name) {
    contents()->name = Internal::makeContents({}, name)->name;
  }
  template <class U, int D>
  bool same_as(const Buffer<U, D>& other) const {
    return contents_ == other.contents_;
  }
  const std::string& name() const { return contents()->name; }
  Type type() const { return get()->type(); }
  template <class U, int D = Dims>
  Buffer<U, D> as() const {
    return *this;
  }
  View* get() const { return reinterpret_cast<View*>(&contents()->buffer); }

  // clang-format off
#define CW_HALIDE_FORWARD(method)                                                                  \
  template <class... Args>                                                                         \
  decltype(auto) method(Args&&... args) const { return get()->method(std::forward<Args>(args)...); }
#define CW_HALIDE_VIEW(method)                                                                     \
  template <class... Args>                                                                         \
  auto method(const Args&... args) const { return handleOf(get()->method(args...)); }
#define CW_HALIDE_METHODS(X, VIEW)                                                                 \
  X(raw_buffer) X(dimensions) X(dim) X(min) X(extent) X(stride) X(width) X(height) X(channels)     \
  X(left) X(right) X(top) X(bottom) X(number_of_elements) X(size_in_bytes) X(data) X(begin) X(end) \
  X(contains) X(host_dirty) X(device_dirty) X(has_device_allocation) X(set_host_dirty)             \
  X(set_device_dirty) X(copy_to_host) X(device_sync) X(device_free) X(device_deallocate)           \
  X(allocate) X(deallocate) X(set_min) X(translate) X(transpose) X(crop) X(slice) X(embed)         \
  X(add_dimension) X(all_equal) X(is_bounds_query) X(for_each_element) X(for_each_value)           \
  VIEW(translated) VIEW(transposed) VIEW(cropped) VIEW(sliced) VIEW(embedded)                      \
  VIEW(copy_to_interleaved) VIEW(copy_to_planar)
  CW_HALIDE_METHODS(CW_HALIDE_FORWARD, CW_HALIDE_VIEW)
#undef CW_HALIDE_METHODS
#undef CW_HALIDE_VIEW
#undef CW_HALIDE_FORWARD
  // clang-format on
  // A list in braces cannot be forwarded.
  void set_min(const std::vector<int>& mins) const { get()->set_min(mins); }
  void translate(const std::vector<int>& deltas) const { get()->translate(deltas); }
  void transpose(const std::vector<int>& order) const { get()->transpose(order); }
  void crop(const std::vector<std::pair<int, int>>& box) const { get()->crop(box); }
  Buffer cropped(const std::vector<std::pair<int, int>>& box) const { return get()->cropped(box); }
  /// Any Target or DeviceAPI means the selected device.
  template <class... Where>
  int copy_to_device(const Where&...) const {
    return get()->copy_to_device(get_device_interface_for_device_api());
  }
  template <class... Where>
  int device_malloc(const Where&...) const {
    return copy_to_device();
  }
  Buffer<std::remove_const_t<T>, Dims> copy() const { return get()->copy(); }
  template <class U, int D>
  void copy_from(const Buffer<U, D>& other) const {
    get()->copy_from(*other.get());
  }
  void copy_from(const Runtime::Internal::AnyBuffer& other) const { get()->copy_from(other); }
  template <class Source>
  Buffer& fill(Source&& source) {
    get()->fill(source);
    return *this;
  }

  template <class... Args, class = IfIntegers<Args...>>
  decltype(auto) operator()(Args... at) {
    return (*get())(at...);
  }
  template <class... Args, class = IfIntegers<Args...>>
  decltype(auto) operator()(Args... at) const {
    return std::as_const(*get())(at...);
  }
  decltype(auto) operator()(const int* at) { return (*get())(at); }
  decltype(auto) operator()(const int* at) const { return std::as_const(*get())(at); }

  template <class... Args, class = Internal::IfAll<Expr, Args...>,
            class = std::enable_if_t<(std::is_class_v<Args> || ...)>>
  Expr operator()(const Args&... args) const {
    return Internal::readBuffer(contents(), {Expr(args)...});
  }
  Expr operator()(const std::vector<Expr>& args) const {
    return Internal::readBuffer(contents(), args);
  }

  Expr operator()(const std::vector<Var>& args) const {
    return (*this)(std::vector<Expr>(args.begin(), args.end()));
  }

private:
  friend Internal::Access;
  const std::shared_ptr<Internal::BufferContents>& contents() const {
    if (!contents_)
      throw RuntimeError("an undefined Buffer is used");
    return contents_;
  }

  template <class U, int D>
  static Buffer<U, D> handleOf(const Runtime::Buffer<U, D>& view) {
    return view;
  }

  struct Sizes {
    template <class... Args>
    explicit Sizes(const Args&... args) {
      (add(args), ...);
    }
    void add(int size) { list.push_back(size); }
    void add(const std::string& given) { name = given; }
    std::vector<int> list;
    std::string name;
  };

  void check() const {
    if (defined() && ((has_static_halide_type && type() != static_halide_type()) ||
                      (has_static_dimensions && get()->dimensions() != Dims)))
      throw RuntimeError("the Buffer '" + name() +
                         "' is used as one of another type or number of dimensions");
  }

  std::shared_ptr<Internal::BufferContents> contents_;
};

/// The buffers that a pipeline writes: one for each element of each output.
class Realization {
public:
  template <class T, int D>
  Realization(const Buffer<T, D>& only) : buffers_{only} {}
  Realization(std::vector<Buffer<>> buffers) : buffers_(std::move(buffers)) {}
  Realization(std::initializer_list<Buffer<>> buffers) : buffers_(buffers) {}

  size_t size() const { return buffers_.size(); }
  Buffer<>& operator[](size_t index) { return buffers_.at(index); }
  const Buffer<>& operator[](size_t index) const { return buffers_.at(index); }
  template <class T, int D>
  operator Buffer<T, D>() const {
    return buffers_.at(0);
  }
  int device_sync() const { return buffers_.at(0).device_sync(); }

private:
  std::vector<Buffer<>> buffers_;
};

} // namespace Halide
