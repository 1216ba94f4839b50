// Generators: classes that describe a pipeline, for a program that writes it out as a library.
#pragma once

#include "generator_members.h"

#include <functional>

namespace Halide {

class GeneratorContext {
public:
  explicit GeneratorContext(const Target& target = {}, AutoschedulerParams params = {})
      : target_(target), params_(std::move(params)) {}
  const Target& target() const { return target_; }
  const AutoschedulerParams& autoscheduler_params() const { return params_; }

private:
  Target target_;
  AutoschedulerParams params_;
};

namespace Internal {

class GeneratorBase {
protected:
  // A generator outside namespace Halide still uses these without qualification.
  template <class T = void, int Dims = AnyDims>
  using Buffer = Halide::Buffer<T, Dims>;
  template <class T>
  using GeneratorParam = Halide::GeneratorParam<T>;
  template <class T>
  using Input = GeneratorInput<T>;
  template <class T>
  using Output = GeneratorOutput<T>;
  template <class T = void>
  using Param = Halide::Param<T>;
#define CW_HALIDE_USE(name) using name = Halide::name;
#define CW_HALIDE_USE_ALL(X)                                                                       \
  X(Expr)                                                                                          \
  X(Func)                                                                                          \
  X(GeneratorContext)                                                                              \
  X(ImageParam) X(LoopLevel) X(MemoryType) X(NameMangling) X(Partition) X(Pipeline)                \
      X(PrefetchBoundStrategy) X(RDom) X(RVar) X(Stage) X(TailStrategy) X(Target) X(Tuple) X(Type) \
          X(Var) X(ExternFuncArgument)
  CW_HALIDE_USE_ALL(CW_HALIDE_USE)
#undef CW_HALIDE_USE_ALL
#undef CW_HALIDE_USE
  template <class T>
  static Expr cast(const Expr& e) {
    return Halide::cast<T>(e);
  }
  static Expr cast(Type type, const Expr& e) { return Halide::cast(type, e); }
  static Type Bool() { return Halide::Bool(); }
  static Type Int(int bits) { return Halide::Int(bits); }
  static Type UInt(int bits) { return Halide::UInt(bits); }
  static Type Float(int bits) { return Halide::Float(bits); }

public:
  GeneratorBase();
  GeneratorBase(const GeneratorBase&) = delete;
  virtual ~GeneratorBase();

  const GeneratorContext& context() const { return context_; }
  Target get_target() const { return context_.target(); }
  bool using_autoscheduler() const { return !context_.autoscheduler_params().name.empty(); }
  int natural_vector_size(Type type) const { return get_target().natural_vector_size(type); }
  template <class T>
  int natural_vector_size() const {
    return natural_vector_size(type_of<T>());
  }

  /// Ends its construction.
  void adopt(const GeneratorContext& context);
  void set_generatorparam_value(const std::string& name, const std::string& text);
  /// Calls generate() and schedule().
  Pipeline build_pipeline();
  std::vector<Argument> arguments() const;

  /// Builds it as a part of another pipeline, with these for its inputs.
  template <class... Args>
  void apply(const Args&... args) {
    const std::vector<Member*> inputs = membersWith(Member::Role::Input, sizeof...(Args));
    [[maybe_unused]] auto next = inputs.begin();
    (bindInput(**next++, args), ...);
    build_pipeline();
  }

protected:
  virtual void run() = 0;

private:
  friend Member;
  std::vector<Member*> membersWith(Member::Role role, size_t expected = SIZE_MAX) const;
  template <class T>
  static void bindInput(Member& input, const T& value) {
    if constexpr (std::is_convertible_v<T, Expr>) {
      const Expr e = value;
      input.bind(e);
    } else if constexpr (std::is_convertible_v<T, Func>) {
      const Func f = value;
      input.bind(f);
    } else {
      input.bind(Func(value));
    }
  }

  GeneratorContext context_;
  std::vector<Member*> members_;
};

using GeneratorFactory = std::function<std::unique_ptr<GeneratorBase>(const GeneratorContext&)>;
bool registerGenerator(const std::string& name, GeneratorFactory factory);
/// The command line of a generator's program. Returns the exit status.
int generate_filter_main(int argc, char** argv);

template <class T, class = void>
constexpr bool kHasSchedule = false;
template <class T>
constexpr bool
    kHasSchedule<T, std::enable_if_t<std::is_member_function_pointer_v<decltype(&T::schedule)>>> =
        true;

} // namespace Internal

template <class Self>
class Generator : public Internal::GeneratorBase {
public:
  static std::unique_ptr<Self> create(const Halide::GeneratorContext& context) {
    auto made = std::make_unique<Self>();
    made->adopt(context);
    return made;
  }
  template <class Other>
  std::unique_ptr<Other> create() const {
    return Other::create(context());
  }

private:
  void run() override {
    static_cast<Self*>(this)->generate();
    if constexpr (Internal::kHasSchedule<Self>)
      static_cast<Self*>(this)->schedule();
  }
};

} // namespace Halide

#define HALIDE_REGISTER_GENERATOR(Class, name, ...)                                                \
  [[maybe_unused]] static const bool halide_registered_##name =                                    \
      ::Halide::Internal::registerGenerator(#name, [](const ::Halide::GeneratorContext& context) { \
        return Class::create(context);                                                             \
      });
