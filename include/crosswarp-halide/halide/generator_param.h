// What every member of a generator has, and the parameters that are set on its command line.
#pragma once

#include "func.h"

#include <limits>

namespace Halide {

namespace Internal {

/// A parameter, input or output. It joins the generator that it is constructed inside.
class Member {
public:
  enum class Role { Setting, Input, Output };
  Member(Role kind, std::string name);
  Member(const Member&) = default;
  virtual ~Member();

  /// From `name=text` or `name.field=text` on the command line. False if there is no such field.
  virtual bool configure(const std::string& field, const std::string& text) = 0;
  /// Before generate(), once all is configured.
  virtual void prepare() {}
  virtual std::vector<Argument> arguments() const { return {}; }
  virtual std::vector<Func> functions() const { return {}; }
  virtual void bind(const Func& /*source*/) { refuseBinding(); }
  virtual void bind(const ImageParam& /*source*/) { refuseBinding(); }
  virtual void bind(const Expr& /*value*/) { refuseBinding(); }
  /// The members of an array, which is first given this size.
  virtual std::vector<Member*> elements(size_t /*count*/) { refuseBinding(); }

  Role role;
  std::string label;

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
  const T* operator->() const { return &value_; }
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
  operator std::conditional_t<std::is_arithmetic_v<T>, Expr, Internal::Location>() const {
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

// min and max take these as they take the values.
template <class T, class U>
auto min(const GeneratorParam<T>& a, const U& b) -> decltype(min(Expr(b), a.value())) {
  return min(Expr(b), a.value());
}
template <class T, class U>
auto max(const GeneratorParam<T>& a, const U& b) -> decltype(max(Expr(b), a.value())) {
  return max(Expr(b), a.value());
}
template <class T>
Expr min(const Expr& a, const GeneratorParam<T>& b) {
  return min(a, b.value());
}
template <class T>
Expr max(const Expr& a, const GeneratorParam<T>& b) {
  return max(a, b.value());
}

} // namespace Halide
