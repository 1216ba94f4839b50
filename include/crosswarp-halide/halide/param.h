// What a pipeline is given when it runs.
#pragma once

#include "arithmetic.h"
#include "buffer.h"

namespace Halide {

class Func;

/// A parameter of an ahead-of-time pipeline.
struct Argument {
  Argument() = default;
  explicit Argument(std::shared_ptr<cw::pipeline::Parameter> from);
  template <class T, int D>
  Argument(const Buffer<T, D>& buffer)
      : Argument(Internal::parameterOf(Internal::Access::contents(buffer))) {}
  bool is_buffer() const { return isBuffer_; }
  bool is_scalar() const { return !isBuffer_; }

  std::string name;
  Type type;
  int dimensions = 0;

private:
  friend Internal::Access;
  bool isBuffer_ = false;
  std::shared_ptr<cw::pipeline::Parameter> parameter_;
};

namespace Internal {

class ScalarParam {
public:
  ScalarParam(Type type, const std::string& name);

  const std::string& name() const;
  Type type() const;
  operator Expr() const;
  operator Argument() const { return Argument(parameter_); }

  void set_min_value(const Expr& least);
  void set_max_value(const Expr& most);
  Expr min_value() const;
  Expr max_value() const;
  void set_range(const Expr& least, const Expr& most) { set_min_value(least), set_max_value(most); }

protected:
  /// Converts the value to the parameter's type.
  void store(const Expr& value);
  void storeEstimate(const Expr& value);
  void* bytes() const;

  std::shared_ptr<cw::pipeline::Parameter> parameter_;
};

class Dimension {
public:
  Dimension(std::shared_ptr<cw::pipeline::Parameter> buffer, int d);

  Expr min() const;
  Expr extent() const;
  Expr max() const { return min() + extent() - 1; }
  Expr stride() const;
  Expr min_estimate() const;
  Expr extent_estimate() const;
  Dimension dim(int d) const { return {buffer_, d}; }

  /// An undefined Expr lifts the constraint.
  Dimension set_min(const Expr& min) const;
  Dimension set_extent(const Expr& extent) const;
  Dimension set_stride(const Expr& stride) const;
  Dimension set_bounds(const Expr& min, const Expr& extent) const {
    return set_min(min).set_extent(extent);
  }
  Dimension set_estimate(const Expr& min, const Expr& extent) const;

private:
  std::shared_ptr<cw::pipeline::Parameter> buffer_;
  int d_;
};

} // namespace Internal

template <class T = void>
class Param : public Internal::ScalarParam {
  using Value = std::conditional_t<std::is_void_v<T>, int, T>;

public:
  Param() : Param(std::string()) {}
  explicit Param(const std::string& name) : ScalarParam(type_of<T>(), name) {}
  explicit Param(const char* name) : Param(std::string(name)) {}
  explicit Param(Type type, const std::string& name = "") : ScalarParam(type, name) {}
  template <class U, class = std::enable_if_t<std::is_arithmetic_v<U>>>
  explicit Param(U value) : Param("", value) {}
  template <class U>
  Param(const Param<U>& other) : ScalarParam(other) {
    if constexpr (!std::is_void_v<T>)
      get<T>();
  }
  Param(const std::string& name, Value value) : Param(name) { set(value); }
  Param(Value value, const Expr& least, const Expr& most) : Param("", value, least, most) {}
  Param(const std::string& name, Value value, const Expr& least, const Expr& most)
      : Param(name, value) {
    set_range(least, most);
  }

  template <class U = Value>
  U get() const {
    if (type_of<U>() != type())
      throw RuntimeError("the Param '" + name() + "' is read as another type");
    U value;
    std::memcpy(static_cast<void*>(&value), bytes(), sizeof value);
    return value;
  }
  template <class U>
  void set(U value) {
    if constexpr (std::is_pointer_v<U> || std::is_null_pointer_v<U>)
      std::memcpy(bytes(), &value, sizeof value);
    else
      store(widest(value));
  }
  template <class U>
  void set_estimate(U value) {
    if constexpr (!std::is_pointer_v<U> && !std::is_null_pointer_v<U>)
      storeEstimate(widest(value));
  }

private:
  template <class U>
  static Expr widest(U value) {
    using Signed = std::conditional_t<std::is_signed_v<U>, int64_t, uint64_t>;
    return Expr(
        static_cast<std::conditional_t<std::is_integral_v<U> || std::is_enum_v<U>, Signed, double>>(
            value));
  }
};

class OutputImageParam {
public:
  OutputImageParam() = default;
  explicit OutputImageParam(std::shared_ptr<cw::pipeline::Parameter> buffer)
      : parameter_(std::move(buffer)) {}

  bool defined() const { return parameter_ != nullptr; }
  const std::string& name() const;
  Type type() const;
  int dimensions() const;
  Internal::Dimension dim(int d) const { return {parameter_, d}; }
  Expr width() const { return dim(0).extent(); }
  Expr height() const { return dim(1).extent(); }
  Expr channels() const { return dim(2).extent(); }
  Expr left() const { return dim(0).min(); }
  Expr right() const { return dim(0).max(); }
  Expr top() const { return dim(1).min(); }
  Expr bottom() const { return dim(1).max(); }
  OutputImageParam& set_estimates(const Region& region);
  /// No alignment is assumed, so none needs a promise.
  OutputImageParam& set_host_alignment(int) { return *this; }
  int host_alignment() const { return type().bytes(); }
  operator Argument() const { return Argument(parameter_); }

protected:
  std::shared_ptr<cw::pipeline::Parameter> parameter_;
};

class ImageParam : public OutputImageParam {
public:
  ImageParam() = default;
  ImageParam(Type type, int dimensions, const std::string& name = "",
             Internal::Location where = Internal::Location::here());

  void set(const Buffer<>& buffer);
  void reset();
  Buffer<> get() const;

  template <class... Args, class = Internal::IfAll<Expr, Args...>>
  Expr operator()(const Args&... args) const {
    return (*this)(std::vector<Expr>{Expr(args)...});
  }
  Expr operator()(const std::vector<Expr>& args) const;
  Expr operator()(const std::vector<Var>& args) const {
    return (*this)(std::vector<Expr>(args.begin(), args.end()));
  }

  /// The function that reads it, whose variables are _0, _1...
  operator Func() const;
  Func in() const;
  Func in(const Func& caller) const;
  Func in(const std::vector<Func>& callers) const;
  void trace_loads();
  ImageParam& add_trace_tag(const std::string&) { return *this; }

protected:
  std::shared_ptr<cw::pipeline::Function> function_;
};

} // namespace Halide
