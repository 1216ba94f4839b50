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
  GeneratorContext with_target(const Target& other) const {
    return GeneratorContext(other, params_);
  }

  template <class T>
  std::unique_ptr<T> create() const {
    return T::create(*this);
  }
  template <class T, class... Args>
  std::unique_ptr<T> apply(const Args&... args) const {
    std::unique_ptr<T> made = create<T>();
    made->apply(args...);
    return made;
  }

private:
  Target target_;
  AutoschedulerParams params_;
};

namespace Internal {

ImageParam constantImage(const Buffer<>& buffer);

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
  using Expr = Halide::Expr;
  using ExternFuncArgument = Halide::ExternFuncArgument;
  using Func = Halide::Func;
  using GeneratorContext = Halide::GeneratorContext;
  using ImageParam = Halide::ImageParam;
  using LoopLevel = Halide::LoopLevel;
  using MemoryType = Halide::MemoryType;
  using NameMangling = Halide::NameMangling;
  using Partition = Halide::Partition;
  using Pipeline = Halide::Pipeline;
  using PrefetchBoundStrategy = Halide::PrefetchBoundStrategy;
  using RDom = Halide::RDom;
  using RVar = Halide::RVar;
  using Stage = Halide::Stage;
  using TailStrategy = Halide::TailStrategy;
  using Target = Halide::Target;
  using Tuple = Halide::Tuple;
  using Type = Halide::Type;
  using Var = Halide::Var;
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
  /// `bytes` is the size of the whole generator.
  explicit GeneratorBase(size_t bytes);
  GeneratorBase(const GeneratorBase&) = delete;
  virtual ~GeneratorBase();

  GeneratorContext context() const { return GeneratorContext(target, autoscheduler_); }
  operator GeneratorContext() const { return context(); }
  Target get_target() const { return target; }
  bool using_autoscheduler() const { return !autoscheduler_.name.empty(); }
  int natural_vector_size(Type type) const { return get_target().natural_vector_size(type); }
  template <class T>
  int natural_vector_size() const {
    return natural_vector_size(type_of<T>());
  }

  void set_generatorparam_value(const std::string& name, const std::string& text);
  /// Calls configure(), generate() and schedule().
  Pipeline build_pipeline();
  Pipeline get_pipeline() const;
  Callable compile_to_callable(const JITHandlers* handlers = nullptr,
                               const std::map<std::string, JITExtern>* externs = nullptr);
  Realization realize(const std::vector<int32_t>& sizes) const {
    return get_pipeline().realize(sizes, target);
  }
  std::vector<Argument> arguments() const;

  /// Builds it as a part of another pipeline, with these for its inputs.
  template <class... Args>
  void apply(const Args&... args) {
    configureOnce();
    const std::vector<Member*> inputs = membersWith(Member::Role::Input, sizeof...(Args));
    [[maybe_unused]] auto next = inputs.begin();
    (bindInput(**next++, args), ...);
    build_pipeline();
  }

  /// For configure().
  template <class T, class... Args>
  Input<T>* add_input(const std::string& name, const Args&... args) {
    return add(std::make_unique<Input<T>>(name, args...));
  }
  template <class T>
  Output<T>* add_output(const std::string& name, const Types& types, int dimensions = -1) {
    return add(std::make_unique<Output<T>>(name, types, dimensions));
  }
  template <class T>
  Output<T>* add_output(const std::string& name, int dimensions = -1) {
    return add_output<T>(name, {}, dimensions);
  }
  template <class... Parts>
  void add_requirement(const Expr& condition, const Parts&... parts) {
    requirements_.emplace_back(condition, std::vector<Expr>{printable(parts)...});
  }
  void trace_pipeline() { tracesPipeline_ = true; }

protected:
  /// Ends its construction.
  void adopt(const GeneratorContext& context);
  virtual void runConfigure() = 0;
  virtual void run() = 0;

  GeneratorParam<Target> target{"target", Target()};

private:
  friend Member;
  std::vector<Member*> membersWith(Member::Role role, size_t expected = SIZE_MAX) const;
  void configureOnce();
  template <class T>
  T* add(std::unique_ptr<T> member) {
    T* added = member.get();
    members_.push_back(added);
    return added_.push_back(std::move(member)), added;
  }

  template <class T>
  static void bindInput(Member& input, const std::vector<T>& values) {
    auto next = values.begin();
    for (Member* element : input.elements(values.size()))
      bindInput(*element, *next++);
  }
  template <class T>
  static void bindInput(Member& input, const T& value) {
    if constexpr (std::is_arithmetic_v<T>)
      input.bind(Expr(value));
    else if constexpr (std::is_convertible_v<T, Expr>)
      input.bind(printable(value));
    else if constexpr (std::is_base_of_v<ImageParam, T> || std::is_base_of_v<Func, T>)
      input.bind(value);
    else
      input.bind(constantImage(value));
  }

  AutoschedulerParams autoscheduler_;
  bool isConfigured_ = false;
  bool tracesPipeline_ = false;
  size_t bytes_;
  std::vector<Member*> members_;
  std::vector<std::unique_ptr<Member>> added_;
  std::vector<std::pair<Expr, std::vector<Expr>>> requirements_;
};

using GeneratorFactory = std::function<std::unique_ptr<GeneratorBase>(const GeneratorContext&)>;
bool registerGenerator(const std::string& name, GeneratorFactory factory);
std::unique_ptr<GeneratorBase> createGenerator(const std::string& name,
                                               const GeneratorContext& context,
                                               const std::map<std::string, std::string>& settings);
/// The command line of a generator's program. Returns the exit status.
int generate_filter_main(int argc, char** argv);

/// A macro's argument with a comma in it stands in brackets.
template <class Function>
struct Unbracketed;
template <class T>
struct Unbracketed<void(T)> {
  using type = T;
};

template <class T, class = void>
constexpr bool kHasSchedule = false;
template <class T>
constexpr bool
    kHasSchedule<T, std::enable_if_t<std::is_member_function_pointer_v<decltype(&T::schedule)>>> =
        true;
template <class T, class = void>
constexpr bool kHasConfigure = false;
template <class T>
constexpr bool kHasConfigure<T, std::void_t<decltype(&T::configure)>> = true;

} // namespace Internal

using GeneratorParamsMap = std::map<std::string, std::string>;
Callable create_callable_from_generator(const GeneratorContext& context, const std::string& name,
                                        const GeneratorParamsMap& settings = {});
inline Callable create_callable_from_generator(const Target& target, const std::string& name,
                                               const GeneratorParamsMap& settings = {}) {
  return create_callable_from_generator(GeneratorContext(target), name, settings);
}

template <class Self>
class Generator : public Internal::GeneratorBase {
public:
  Generator() : GeneratorBase(sizeof(Self)) {}

  static std::unique_ptr<Self> create(const Halide::GeneratorContext& context) {
    auto made = std::make_unique<Self>();
    static_cast<Generator&>(*made).adopt(context);
    return made;
  }
  template <class Other>
  std::unique_ptr<Other> create() const {
    return Other::create(context());
  }

  using GeneratorBase::apply;
  template <class Other, class... Args,
            class = std::enable_if_t<std::is_base_of_v<GeneratorBase, Other>>>
  std::unique_ptr<Other> apply(const Args&... args) const {
    return context().template apply<Other>(args...);
  }

private:
  void runConfigure() override {
    if constexpr (Internal::kHasConfigure<Self>)
      static_cast<Self*>(this)->configure();
  }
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
        return ::Halide::Internal::Unbracketed<void(Class)>::type::create(context);                \
      });

/// Another name for a generator, with some of its parameters set: {{"name", "value"}, ...}.
#define HALIDE_REGISTER_GENERATOR_ALIAS(name, original, ...)                                       \
  [[maybe_unused]] static const bool halide_registered_##name =                                    \
      ::Halide::Internal::registerGenerator(#name, [](const ::Halide::GeneratorContext& context) { \
        return ::Halide::Internal::createGenerator(#original, context, __VA_ARGS__);               \
      });
