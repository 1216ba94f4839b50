// A generator's parameters, inputs and outputs.
#pragma once

#include "func.h"

#include <limits>

namespace Halide {

namespace Internal {

class GeneratorBase;

/// A parameter, input or output. It joins the generator that is being constructed.
class Member {
public:
  enum class Role { Setting, Input, Output };
  Member(Role role, std::string name);
  Member(const Member&) = delete;
  virtual ~Member();

  /// From `name=text` or `name.field=text` on the command line. False if there is no such field.
  virtual bool configure(const std::string& field, const std::string& text) = 0;
  /// Before generate(), once all is configured.
  virtual void prepare() {}
  virtual Argument argument() const { return {}; }
  virtual Func function() const { return {}; }
  virtual void bind(const Func& /*source*/) { refuseBinding(); }
  virtual void bind(const Expr& /*value*/) { refuseBinding(); }

  const Role role;
  const std::string label;

private:
  [[noreturn]] void refuseBinding() const {
    throw CompileError("the input '" + label + "' is given another kind of value");
  }
};

/// Each throws unless the whole text is such a value.
void parse(const std::string& text, double& value);
void parse(const std::string& text, bool& value);
void parse(const std::string& text, Type& value);
void parse(const std::string& text, LoopLevel& value);
inline void parse(const std::string& text, std::string& value) {
  value = text;
}
inline void parse(const std::string& text, Target& value) {
  value = Target(text);
}

/// What is declared of a buffer or a Func; the command line may give the rest.
struct Signature {
  std::vector<Type> types;
  int dimensions = -1;
  bool configure(const std::string& field, const std::string& text);
  template <class T>
  static Signature of(std::vector<Type> types, int dimensions) {
    if constexpr (!std::is_same_v<T, Func>) {
      if (T::has_static_halide_type)
        types = {T::static_halide_type()};
      dimensions = T::has_static_dimensions ? T::static_dimensions() : dimensions;
    }
    return {types, dimensions};
  }
};

class ImageInput : public Member, public ImageParam {
public:
  ImageInput(const std::string& name, Signature signature)
      : Member(Role::Input, name), signature_(std::move(signature)) {}
  bool configure(const std::string& field, const std::string& text) override {
    return signature_.configure(field, text);
  }
  void prepare() override;
  Argument argument() const override { return *this; }
  using Member::bind;
  void bind(const Func& source) override;
  Type type() const { return signature_.types.at(0); }
  int dimensions() const { return signature_.dimensions; }

private:
  Signature signature_;
};

template <class T>
class ScalarInput : public Member, public Param<T> {
public:
  explicit ScalarInput(const std::string& name)
      : Member(Role::Input, name), Param<T>(name), value_(Param<T>::operator Expr()) {}
  ScalarInput(const std::string& name, T value) : ScalarInput(name) { this->set(value); }
  ScalarInput(const std::string& name, T value, T least, T most) : ScalarInput(name, value) {
    this->set_range(Expr(least), Expr(most));
  }
  bool configure(const std::string&, const std::string&) override { return false; }
  Argument argument() const override { return *this; }
  using Member::bind;
  void bind(const Expr& value) override { value_ = cast<T>(value); }
  operator Expr() const { return value_; }

private:
  Expr value_;
};

class AnyOutput : public Member, public Func {
public:
  AnyOutput(const std::string& name, Signature signature)
      : Member(Role::Output, name), Func(name, Location()), signature_(std::move(signature)) {}
  bool configure(const std::string& field, const std::string& text) override {
    return signature_.configure(field, text);
  }
  void prepare() override;
  /// Checks it against what was declared.
  Func function() const override;

  Type type() const {
    return defined() || signature_.types.empty() ? Func::type() : signature_.types[0];
  }
  int dimensions() const { return defined() ? Func::dimensions() : signature_.dimensions; }
  Dimension dim(int d) const { return output_buffer().dim(d); }
  Expr width() const { return dim(0).extent(); }
  Expr height() const { return dim(1).extent(); }
  Expr channels() const { return dim(2).extent(); }

protected:
  void assign(const Func& f);

private:
  Signature signature_;
};

} // namespace Internal

template <class T>
class GeneratorParam : public Internal::Member {
public:
  GeneratorParam(const std::string& name, T value) : Member(Role::Setting, name), value_(value) {}
  GeneratorParam(const std::string& name, T value, double least, double most)
      : GeneratorParam(name, value) {
    least_ = least, most_ = most;
  }
  GeneratorParam(const std::string& name, T value, std::map<std::string, T> names)
      : GeneratorParam(name, value) {
    names_ = std::move(names);
  }

  const T& value() const { return value_; }
  operator T() const { return value_; }
  void set(const T& value) {
    if constexpr (std::is_same_v<T, LoopLevel>)
      value_.set(value);
    else
      value_ = value;
  }

  bool configure(const std::string& field, const std::string& text) override {
    if (!field.empty())
      return false;
    if constexpr (std::is_enum_v<T>) {
      if (!names_.count(text))
        throw CompileError("'" + text + "' is not one of the values of '" + label + "'");
      value_ = names_.at(text);
    } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      double number = 0;
      Internal::parse(text, number);
      if (!(number >= least_ && number <= most_ &&
            number >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
            number <= static_cast<double>(std::numeric_limits<T>::max())) ||
          (std::is_integral_v<T> && static_cast<double>(static_cast<T>(number)) != number))
        throw CompileError(text + " is not in the range of '" + label + "'");
      value_ = static_cast<T>(number);
    } else {
      Internal::parse(text, value_);
    }
    return true;
  }

  /// Only a number is an Expr.
  operator std::conditional_t<std::is_arithmetic_v<T>, Expr, Location>() const {
    return cast<T>(Expr(value_));
  }

#define CW_HALIDE_OPERATOR(op)                                                                     \
  template <class U>                                                                               \
  friend auto operator op(const GeneratorParam& a, const U& b)->decltype(std::declval<T>() op b) { \
    return a.value_ op b;                                                                          \
  }                                                                                                \
  template <class U, class = std::enable_if_t<!std::is_base_of_v<Member, U> ||                     \
                                              std::is_base_of_v<Internal::ScalarParam, U>>>        \
  friend auto operator op(const U& a, const GeneratorParam& b)->decltype(a op std::declval<T>()) { \
    return a op b.value_;                                                                          \
  }
#define CW_HALIDE_OPERATORS(X)                                                                     \
  X(+) X(-) X(*) X(/) X(%) X(<) X(>) X(<=) X(>=) X(==) X(!=) X(&&) X(||)
  CW_HALIDE_OPERATORS(CW_HALIDE_OPERATOR)
#undef CW_HALIDE_OPERATORS
#undef CW_HALIDE_OPERATOR
  bool operator!() const { return !value_; }

private:
  T value_;
  double least_ = -std::numeric_limits<double>::infinity();
  double most_ = std::numeric_limits<double>::infinity();
  std::map<std::string, T> names_;
};

/// T is a scalar type, a Buffer or Func.
template <class T, bool = std::is_class_v<T>>
class GeneratorInput : public Internal::ScalarInput<T> {
public:
  using Internal::ScalarInput<T>::ScalarInput;
};

template <class T>
class GeneratorInput<T, true> : public Internal::ImageInput {
public:
  explicit GeneratorInput(const std::string& name, int dimensions = -1)
      : ImageInput(name, Internal::Signature::of<T>({}, dimensions)) {}
  GeneratorInput(const std::string& name, Type type, int dimensions = -1)
      : ImageInput(name, Internal::Signature::of<T>({type}, dimensions)) {}
};

template <class T>
class GeneratorOutput : public Internal::AnyOutput {
  using Shape = std::conditional_t<std::is_class_v<T>, T, Buffer<T, 0>>;

public:
  explicit GeneratorOutput(const std::string& name, int dimensions = -1)
      : GeneratorOutput(name, std::vector<Type>(), dimensions) {}
  GeneratorOutput(const std::string& name, Type type, int dimensions = -1)
      : GeneratorOutput(name, std::vector{type}, dimensions) {}
  GeneratorOutput(const std::string& name, const std::vector<Type>& types, int dimensions = -1)
      : AnyOutput(name, Internal::Signature::of<Shape>(types, dimensions)) {}
  GeneratorOutput& operator=(const Func& f) { return assign(f), *this; }
};

} // namespace Halide
