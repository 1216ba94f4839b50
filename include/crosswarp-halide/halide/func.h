// Functions and pipelines.
#pragma once

#include "compilable.h"
#include "schedule.h"

namespace Halide {

class Pipeline;

namespace Internal {
/// A Func's identity.
struct Function {
  std::shared_ptr<cw::pipeline::Function> contents;
  const std::string& name() const;
  bool has_pure_definition() const;
  bool same_as(const Function& other) const { return contents == other.contents; }
};

/// The right side of a definition, with its place in the source.
struct Definition {
  template <class T, class = std::enable_if_t<std::is_convertible_v<T, Expr> ||
                                              std::is_convertible_v<T, Tuple>>>
  Definition(const T& value, Location where = Location::here()) : location(where) {
    if constexpr (std::is_convertible_v<T, Tuple>) {
      const Tuple tuple = value;
      values = tuple.as_vector();
    } else {
      values = {value};
    }
  }
  Definition(std::initializer_list<Expr> list, Location where = Location::here())
      : values(list), location(where) {}

  std::vector<Expr> values;
  Location location;
};
} // namespace Internal

/// f(x, y): a call, or the left side of a definition. It may stand for one element of a Tuple.
class FuncRef {
public:
  FuncRef(std::shared_ptr<cw::pipeline::Function> function, std::vector<Expr> args,
          int element = -1)
      : function_(std::move(function)), args_(std::move(args)), element_(element) {}
  FuncRef(const FuncRef&) = default;

  Stage operator=(const Internal::Definition& value);
  Stage operator=(const FuncRef& call) { return *this = Internal::Definition(call, {}); }
  /// A function with no definition yet starts from 0 or 1.
  Stage operator+=(const Internal::Definition& value);
  Stage operator-=(const Internal::Definition& value);
  Stage operator*=(const Internal::Definition& value);
  Stage operator/=(const Internal::Definition& value);

  operator Expr() const;
  FuncRef operator[](int element) const { return {function_, args_, element}; }
  size_t size() const;
  Internal::Function function() const { return {function_}; }
  Type type() const { return operator Expr().type(); }

private:
  Stage accumulate(const Internal::Definition& value, int start,
                   Expr (*combine)(const Expr&, const Expr&));

  std::shared_ptr<cw::pipeline::Function> function_;
  std::vector<Expr> args_;
  int element_;
};

namespace Internal {
/// One type, or several.
struct Types : std::vector<Type> {
  Types() = default;
  Types(Type only) : vector{only} {}
  Types(std::initializer_list<Type> list) : vector(list) {}
  Types(const std::vector<Type>& list) : vector(list) {}
};

/// A list of variables, or the number of implicit ones.
struct Variables : std::vector<Var> {
  Variables(int count);
  Variables(std::initializer_list<Var> list) : vector(list) {}
  Variables(const std::vector<Var>& list) : vector(list) {}
};
} // namespace Internal

/// An argument of an external stage. A kernel's buffer comes with its extents.
struct ExternFuncArgument {
  ExternFuncArgument() = default;
  ExternFuncArgument(const Func& f, std::vector<Expr> sizes = {});
  ExternFuncArgument(const ImageParam& image, std::vector<Expr> sizes = {});
  ExternFuncArgument(const Buffer<>& buffer, std::vector<Expr> sizes = {});
  template <class T, int D>
  ExternFuncArgument(const Buffer<T, D>& buffer) : ExternFuncArgument(Buffer<>(buffer), {}) {}
  template <class T, class = Internal::IfAll<Expr, T>>
  ExternFuncArgument(const T& scalar) : values_{Expr(scalar)} {}

private:
  friend Internal::Access;
  std::vector<Expr> values_; ///< One for each element of a Tuple.
  std::vector<Expr> extents_;
};

/// A kernel in OpenCL C, CUDA, Metal or GLSL, for Func::define_kernel. This is Crosswarp's own.
struct Kernel {
  std::string file; ///< Its extension gives the language.
  std::string name;
  std::string source = {};      ///< If empty, the file is read.
  std::vector<Expr> grid = {};  ///< In work-items. If empty, the function's extents.
  std::vector<Expr> group = {}; ///< If empty, the kernel's own, or one is chosen.
  /// Metal's function constants or a shader's specialisation constants: "3", "true" or "1,2,3,4".
  std::map<std::string, std::string> constants = {};
};

/// Names memoised values, so that they can be dropped from the cache. An integer or a handle.
struct EvictionKey {
  explicit EvictionKey(Expr value = {}) : key(std::move(value)) {}
  Expr key;
};

class Func : public Internal::Directives<Func>, public Internal::Compilable {
  using V = const VarOrRVar&;
  using E = const Expr&;
  using Location = Internal::Location;

public:
  Func(Location where = Location::here()) : Func(std::string(), where) {}
  explicit Func(const std::string& name, Location where = Location::here());
  explicit Func(const char* name, Location where = Location::here())
      : Func(std::string(name), where) {}
  /// Its definition must have these types and dimensions.
  Func(const std::vector<Type>& types, int dimensions, const std::string& name,
       Location where = Location::here());
  Func(Type type, int dimensions, const std::string& name, Location where = Location::here())
      : Func(std::vector{type}, dimensions, name, where) {}
  explicit Func(const Internal::Function& function) : Func(function.contents) {}
  explicit Func(const Expr& e, Location where = Location::here()) : Func(where) {
    (*this)(_) = {e, where};
  }
  template <class T, int D>
  explicit Func(const Buffer<T, D>& buffer, Location where = Location::here())
      : Func(buffer(_), where) {}
  explicit Func(std::shared_ptr<cw::pipeline::Function> function);

  template <class... Args, class = Internal::IfAll<Expr, Args...>>
  FuncRef operator()(const Args&... args) const {
    return {stage_.function, {Expr(args)...}};
  }
  FuncRef operator()(std::vector<Expr> args) const { return {stage_.function, std::move(args)}; }
  FuncRef operator()(const std::vector<Var>& args) const {
    return {stage_.function, {args.begin(), args.end()}};
  }

  const std::string& name() const;
  bool defined() const;
  int dimensions() const;
  Internal::Function function() const { return {stage_.function}; }
  Pipeline pipeline() const;
  operator Stage() const { return Stage(stage_); }
  int outputs() const { return static_cast<int>(types().size()); }
  std::vector<Var> args() const;
  /// The names of an update's reduction variables, for scheduling.
  std::vector<RVar> rvars(int index = 0, Location where = Location::here()) const;
  const std::vector<Type>& types() const;
  Type type() const;
  Tuple values() const;
  Expr value() const { return values()[0]; }
  int num_update_definitions() const;
  std::vector<Expr> update_args(int index = 0) const;
  Tuple update_values(int index = 0) const;
  Expr update_value(int index = 0) const { return update_values(index)[0]; }
  bool has_update_definition() const { return num_update_definitions() > 0; }
  bool is_extern() const;
  const std::string& extern_function_name() const;
  Stage update(int index = 0, Location where = Location::here()) const;
  OutputImageParam output_buffer() const;
  std::vector<OutputImageParam> output_buffers() const;

  /// Its values come from the host's `int function(arguments..., halide_buffer_t* outputs...)`.
  void define_extern(const std::string& function, const std::vector<ExternFuncArgument>& arguments,
                     const Internal::Types& types, const Internal::Variables& variables,
                     NameMangling mangling = NameMangling::Default,
                     DeviceAPI device = DeviceAPI::Host, Location where = Location::here());
  /// Its values, from 0 up to `extents`, come from a kernel, which takes its buffer after
  /// `arguments`.
  void define_kernel(const Kernel& kernel, const std::vector<ExternFuncArgument>& arguments,
                     Type type, const std::vector<Expr>& extents,
                     Location where = Location::here());

  Func& compute_at(const LoopLevel& level);
  Func& compute_at(const Func& f, V loop) { return compute_at({f, loop}); }
  Func& compute_root() { return compute_at(LoopLevel::root()); }
  Func& compute_inline() { return compute_at(LoopLevel::inlined()); }
  Func& store_at(const LoopLevel& level);
  Func& store_at(const Func& f, V loop) { return store_at({f, loop}); }
  Func& store_root() { return store_at(LoopLevel::root()); }
  Func& store_in(MemoryType memory);
  /// Memory is kept from one iteration to the next, as far out as the nearest parallel loop.
  Func& hoist_storage(const LoopLevel& level);
  Func& hoist_storage(const Func& f, V loop) { return hoist_storage({f, loop}); }
  Func& hoist_storage_root() { return hoist_storage(LoopLevel::root()); }
  /// It runs beside a neighbouring stage, if neither needs the other.
  Func& async();
  /// It has storage for `extent` iterations of its loop, so with async() it can run ahead.
  Func& ring_buffer(E extent);
  /// Its values are kept from one run to the next, for as long as all that they depend on is equal.
  Func& memoize(const EvictionKey& eviction = EvictionKey());
  /// Buffers move when they are needed, so these only ask for a function that copies another.
  Func& copy_to_host();
  Func& copy_to_device(DeviceAPI = {}) { return copy_to_host(); }

  Func& bound(V variable, E min, E extent);
  Func& bound_extent(V variable, E extent) { return bound(variable, Expr(), extent); }
  Func& align_bounds(V variable, E modulus, E remainder = 0);
  Func& align_extent(V variable, E modulus) { return align_bounds(variable, modulus, Expr()); }
  Func& bound_storage(V variable, E extent);
  Func& align_storage(V variable, E multiple);
  Func& fold_storage(V variable, E extent, bool forwards = true);
  Func& reorder_storage(const std::vector<Var>& order, Location where = Location::here());
  template <class... Rest>
  Func& reorder_storage(V a, V b, const Rest&... rest) {
    return reorder_storage({Var(a.name()), Var(b.name()), rest...}, Internal::Access::location(a));
  }
  Func& set_estimate(V variable, E min, E extent);
  Func& set_estimates(const Region& region, Location where = Location::here());

  Func in() const { return in(std::vector<Func>()); }
  Func in(const Func& caller) const { return in(std::vector{caller}); }
  Func in(const std::vector<Func>& callers) const;
  Func clone_in(const Func& caller) const { return clone_in(std::vector{caller}); }
  Func clone_in(const std::vector<Func>& callers) const;

  /// There is no profiler to leave it out of.
  Func& no_profiling() { return *this; }
  Func& trace_loads();
  Func& trace_stores();
  Func& trace_realizations();
  /// Writes its values to a .npy, .mat, .tiff or .tmp file, each time that they are computed.
  void debug_to_file(const std::string& file);
  /// Tags are for Halide's visualiser, which Crosswarp does not feed.
  Func& add_trace_tag(const std::string&) { return *this; }
};

class Pipeline : public Internal::Compilable {
public:
  Pipeline() = default;
  Pipeline(const Func& output) : Pipeline(std::vector{output}) {}
  Pipeline(const std::vector<Func>& outputs);

  bool defined() const { return state_ != nullptr; }
  std::vector<Func> outputs() const;
  /// Unless the condition holds, the pipeline fails and says the rest.
  void add_requirement(const Expr& condition, const std::vector<Expr>& message);
  template <class... Parts>
  void add_requirement(const Expr& condition, const Parts&... parts) {
    add_requirement(condition, std::vector<Expr>{Internal::printable(parts)...});
  }
  void trace_pipeline();
  /// Its functions, with producers first.
  Func get_func(size_t index) const;
  /// Replaces every function's schedule. Sizes come from estimates, or else are taken to be large.
  AutoSchedulerResults apply_autoscheduler(const Target& target,
                                           const AutoschedulerParams& params = {}) const;
};

} // namespace Halide
