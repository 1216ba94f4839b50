// Halide::Buffer: a named handle on a Runtime::Buffer, which an expression can read.
#pragma once

#include "../HalideBuffer.h"
#include "expr.h"

namespace Halide {

using Runtime::AnyDims;

namespace Internal {
struct BufferContents {
  Runtime::Buffer<> buffer;
  std::string name; ///< Unique.
};
std::shared_ptr<BufferContents> makeContents(const Runtime::Buffer<>& buffer,
                                             const std::string& name);
Expr readBuffer(const std::shared_ptr<BufferContents>& contents, const std::vector<Expr>& args);
} // namespace Internal

/// Copies refer to the same buffer, shape and all.
template <class T = void, int Dims = AnyDims>
class Buffer {
  using View = Runtime::Buffer<T, Dims>;
  template <class, int>
  friend class Buffer;
  template <class... Args>
  using IfIntegers =
      std::enable_if_t<((std::is_arithmetic_v<Args> || std::is_enum_v<Args>) && ...)>;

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
  /// The sizes, and then perhaps a name.
  template <class... Rest>
  explicit Buffer(int first, const Rest&... rest) : Buffer(static_halide_type(), first, rest...) {}
  template <class... Rest>
  Buffer(Type type, int first, const Rest&... rest) {
    const Sizes sizes(first, rest...);
    *this = Buffer(type, sizes.list, sizes.name);
  }
  template <class... Rest>
  Buffer(T* data, int first, const Rest&... rest) {
    const Sizes sizes(first, rest...);
    *this = Buffer(data, sizes.list, sizes.name);
  }

  static Buffer make_scalar(const std::string& name = "") { return {View::make_scalar(), name}; }
  static Buffer make_scalar(Type type, const std::string& name = "") {
    return {View::make_scalar(type), name};
  }
  template <class... Args>
  static Buffer make_interleaved(Args... args) {
    return View::make_interleaved(args...);
  }
  template <class U, int D>
  static Buffer make_with_shape_of(const Buffer<U, D>& other) {
    return View::make_with_shape_of(*other.get());
  }

  bool defined() const { return contents_ != nullptr; }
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
  const std::shared_ptr<Internal::BufferContents>& contents() const {
    if (!contents_)
      throw RuntimeError("an undefined Buffer is used");
    return contents_;
  }

#define CW_HALIDE_FORWARD(method)                                                                  \
  template <class... Args>                                                                         \
  decltype(auto) method(Args&&... args) const {                                                    \
    return get()->method(std::forward<Args>(args)...);                                             \
  }
#define CW_HALIDE_FORWARD_ALL(X)                                                                   \
  X(raw_buffer)                                                                                    \
  X(dimensions)                                                                                    \
  X(dim)                                                                                           \
  X(min) X(extent) X(stride) X(width) X(height) X(channels) X(left) X(right) X(top) X(bottom)      \
      X(number_of_elements) X(size_in_bytes) X(data) X(begin) X(end) X(contains) X(host_dirty)     \
          X(device_dirty) X(has_device_allocation) X(set_host_dirty) X(set_device_dirty)           \
              X(copy_to_host) X(device_sync) X(device_free) X(allocate) X(set_min) X(translate)    \
                  X(transpose) X(crop) X(translated) X(transposed) X(cropped) X(sliced)            \
                      X(embedded) X(for_each_element) X(for_each_value) X(all_equal)
  CW_HALIDE_FORWARD_ALL(CW_HALIDE_FORWARD)
#undef CW_HALIDE_FORWARD_ALL
#undef CW_HALIDE_FORWARD
  void set_min(const std::vector<int>& mins) const { get()->set_min(mins); }
  void crop(const std::vector<std::pair<int, int>>& box) const { get()->crop(box); }
  Buffer<std::remove_const_t<T>, Dims> copy() const { return get()->copy(); }
  template <class U, int D>
  void copy_from(const Buffer<U, D>& other) const {
    get()->copy_from(*other.get());
  }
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

private:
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
    if (size() != 1)
      throw RuntimeError("a Realization of several buffers is used as one");
    return buffers_[0];
  }
  int device_sync() const { return buffers_.at(0).device_sync(); }

private:
  std::vector<Buffer<>> buffers_;
};

} // namespace Halide
