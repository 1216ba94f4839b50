// A generator's inputs and outputs.
#pragma once

#include "generator_param.h"

#include <deque>

namespace Halide {

namespace Internal {

/// What is declared of a buffer or a Func; the command line may give the rest.
class Declared : public Member {
public:
  template <class T>
  Declared(Role kind, const std::string& name, Types types, int dimensions, const T* /*shape*/)
      : Member(kind, name), types_(std::move(types)), dimensions_(dimensions) {
    if constexpr (!std::is_same_v<T, Func>) {
      if (T::has_static_halide_type)
        types_ = {T::static_halide_type()};
      dimensions_ = T::has_static_dimensions ? T::static_dimensions() : dimensions;
    }
  }
  bool configure(const std::string& field, const std::string& text) override;
  void set_type(const Types& types) { types_ = types; }
  void set_dimensions(int dimensions) { dimensions_ = dimensions; }

protected:
  void check(const Func& f) const;

  std::vector<Type> types_;
  int dimensions_;
};

class ImageInput : public Declared, public ImageParam {
public:
  using Declared::Declared;
  void prepare() override;
  std::vector<Argument> arguments() const override;
  using Member::bind;
  void bind(const Func& source) override;
  void bind(const ImageParam& source) override;

  const std::string& name() const { return label; }
  bool defined() const { return function_ != nullptr; }
  const std::vector<Type>& types() const { return types_; }
  Type type() const { return types_.at(0); }
  int dimensions() const { return dimensions_; }
  int outputs() const { return static_cast<int>(types_.size()); }
  std::vector<Var> args() const { return operator Func().args(); }
  ImageInput& set_estimate(const Var& variable, const Expr& min, const Expr& extent);
  ImageInput& set_estimates(const Region& region);

protected:
  std::vector<Argument> parameters_; ///< One for each element of a Tuple.
};

template <class T>
class ScalarInput : public Member, public Param<T> {
  using Value = std::conditional_t<std::is_void_v<T>, int, T>;

public:
  explicit ScalarInput(const std::string& name)
      : ScalarInput(name, std::is_void_v<T> ? Type() : type_of<Value>()) {}
  ScalarInput(const std::string& name, Type type)
      : Member(Role::Input, name), Param<T>(type, name), value_(Param<T>::operator Expr()) {}
  ScalarInput(const std::string& name, Value value) : ScalarInput(name) { this->set(value); }
  ScalarInput(const std::string& name, Value value, Value least, Value most)
      : ScalarInput(name, value) {
    this->set_range(Expr(least), Expr(most));
  }
  bool configure(const std::string& field, const std::string& text) override {
    Type given;
    if (field != "type" || hasType())
      return false;
    return parse(text, given), set_type(given), true;
  }
  void prepare() override {
    if (!hasType())
      throw CompileError("the input '" + label + "' needs its type: give " + label + ".type=");
  }
  void set_type(Type given) {
    Param<T>::operator=(Param<T>(given, label));
    value_ = Param<T>::operator Expr();
  }
  std::vector<Argument> arguments() const override { return {*this}; }
  using Member::bind;
  void bind(const Expr& value) override {
    if (!hasType())
      set_type(value.type());
    value_ = cast(this->type(), value);
  }
  operator Expr() const { return value_; }

private:
  bool hasType() const { return this->type().bits() != 0; }

  Expr value_;
};

class AnyOutput : public Declared, public Func {
public:
  template <class T>
  AnyOutput(const std::string& name, const Types& types, int dimensions, const T* shape)
      : Declared(Role::Output, name, types, dimensions, shape), Func(name, Internal::Location()) {}
  void prepare() override;
  /// Checks it against what was declared.
  std::vector<Func> functions() const override;

  operator OutputImageParam() const { return output_buffer(); }
  Dimension dim(int d) const { return output_buffer().dim(d); }
  Expr width() const { return dim(0).extent(); }
  Expr height() const { return dim(1).extent(); }
  Expr channels() const { return dim(2).extent(); }
  AnyOutput& set_host_alignment(int) { return *this; }

protected:
  void assign(const Func& f);
};

/// Members named name_0, name_1... Its size is its type's, or is set by `name.size=` or resize().
template <class Element>
class Array : public Member {
public:
  template <class... Args>
  Array(Role kind, int count, const std::string& name, const Args&... args)
      : Member(kind, name), add_([=](std::deque<Element>& list) {
          list.emplace_back(name + "_" + std::to_string(list.size()), args...);
        }),
        count_(count) {}

  bool configure(const std::string& field, const std::string& text) override {
    double count = 0;
    if (field == "size")
      parse(text, count), count_ = static_cast<int>(count);
    else
      settings_.emplace_back(field, text);
    return !field.empty();
  }
  void prepare() override {
    if (count_ < 0 && role == Role::Input)
      throw CompileError("the input '" + label + "' needs a size: give " + label + ".size=");
    resize(std::max(count_, 0));
  }
  std::vector<Argument> arguments() const override { return gather(&Member::arguments); }
  std::vector<Func> functions() const override { return gather(&Member::functions); }
  std::vector<Member*> elements(size_t count) override {
    grow(count);
    std::vector<Member*> all;
    for (Element& each : list_)
      all.push_back(&each);
    return all;
  }

  void resize(size_t count) {
    for (Member* each : elements(count))
      each->prepare();
  }
  void set_array_size(int count) { count_ = count; }
  template <class Value>
  void set_estimate(size_t index, Value value) {
    at(index).set_estimate(value);
  }
  const std::string& name() const { return label; }
  size_t size() const { return list_.size(); }
  size_t array_size() const { return size(); }
  Element& operator[](size_t index) { return list_.at(index); }
  const Element& operator[](size_t index) const { return list_.at(index); }
  Element& at(size_t index) { return list_.at(index); }
  auto begin() { return list_.begin(); }
  auto end() { return list_.end(); }

private:
  void grow(size_t count) {
    for (count_ = static_cast<int>(count); list_.size() < count;) {
      add_(list_);
      for (const auto& [field, text] : settings_)
        if (!list_.back().configure(field, text))
          throw CompileError("'" + label + "." + field + "' cannot be set");
    }
  }
  template <class T>
  std::vector<T> gather(std::vector<T> (Member::*part)() const) const {
    std::vector<T> all;
    for (const Member& each : list_)
      for (const T& item : (each.*part)())
        all.push_back(item);
    return all;
  }

  std::function<void(std::deque<Element>&)> add_;
  int count_;
  std::vector<std::pair<std::string, std::string>> settings_;
  std::deque<Element> list_;
};

template <class T>
constexpr bool kIsImage =
    std::is_class_v<T> && !std::is_same_v<T, Expr> && !std::is_same_v<T, float16_t>;
template <class T>
constexpr int kArraySize = std::extent_v<T> > 0 ? static_cast<int>(std::extent_v<T>) : -1;

} // namespace Internal

/// T is a scalar type, Expr, a Buffer or Func, or an array of one of those.
template <class T, bool = Internal::kIsImage<T>, bool = std::is_array_v<T>>
class GeneratorInput
    : public Internal::ScalarInput<std::conditional_t<std::is_same_v<T, Expr>, void, T>> {
public:
  using GeneratorInput::ScalarInput::ScalarInput;
};

template <class T>
class GeneratorInput<T, true, false> : public Internal::ImageInput {
  using Result = std::conditional_t<std::is_same_v<T, Func>, FuncRef, Expr>;

public:
  explicit GeneratorInput(const std::string& name, int dimensions = -1)
      : GeneratorInput(name, {}, dimensions) {}
  GeneratorInput(const std::string& name, const Internal::Types& types, int dimensions = -1)
      : ImageInput(Role::Input, name, types, dimensions, static_cast<T*>(nullptr)) {}
  template <class... Args>
  Result operator()(const Args&... args) const {
    return this->operator Func()(args...);
  }
  Result operator()(const std::vector<Expr>& args) const { return this->operator Func()(args); }
};

template <class T>
class GeneratorInput<T, false, true>
    : public Internal::Array<GeneratorInput<std::remove_extent_t<T>>> {
public:
  template <class... Args>
  explicit GeneratorInput(const std::string& name, const Args&... args)
      : GeneratorInput::Array(Internal::Member::Role::Input, Internal::kArraySize<T>, name,
                              args...) {}
};

template <class T, bool = std::is_array_v<T>>
class GeneratorOutput : public Internal::AnyOutput {
  using Shape = std::conditional_t<Internal::kIsImage<T>, T, Buffer<T, 0>>;

public:
  explicit GeneratorOutput(const std::string& name, int dimensions = -1)
      : GeneratorOutput(name, {}, dimensions) {}
  GeneratorOutput(const std::string& name, const Internal::Types& types, int dimensions = -1)
      : AnyOutput(name, types, dimensions, static_cast<Shape*>(nullptr)) {}
  GeneratorOutput(const GeneratorOutput&) = default;
  GeneratorOutput& operator=(const GeneratorOutput& other) { return assign(other), *this; }
  GeneratorOutput& operator=(const Func& f) { return assign(f), *this; }
  template <class U, int D>
  GeneratorOutput& operator=(const Buffer<U, D>& buffer) {
    return *this = Func(buffer);
  }
};

template <class T>
class GeneratorOutput<T, true> : public Internal::Array<GeneratorOutput<std::remove_extent_t<T>>> {
public:
  explicit GeneratorOutput(const std::string& name, int dimensions = -1)
      : GeneratorOutput(name, {}, dimensions) {}
  GeneratorOutput(const std::string& name, const Internal::Types& types, int dimensions = -1)
      : GeneratorOutput::Array(Internal::Member::Role::Output, Internal::kArraySize<T>, name, types,
                               dimensions) {}
};

} // namespace Halide
