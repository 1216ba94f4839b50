// Running a pipeline, and writing it out.
#pragma once

#include "param.h"
#include "target.h"

#include <functional>
#include <map>
#include <ostream>

namespace Halide {

enum class OutputFileType {
  assembly,
  bitcode,
  c_header,
  c_source,
  llvm_assembly,
  object,
  static_library,
  stmt,
  stmt_html
};

struct AutoschedulerParams {
  AutoschedulerParams(std::string which = "", std::map<std::string, std::string> more = {})
      : name(std::move(which)), extra(std::move(more)) {}
  std::string name;
  std::map<std::string, std::string> extra;
};

struct AutoSchedulerResults {
  Target target;
  AutoschedulerParams autoscheduler_params;
  std::string schedule_source; ///< C++ that applies the same schedule to `pipeline`.
};

/// Accepts the name of one of Halide's autoschedulers, each of which selects Crosswarp's.
void load_plugin(const std::string& name);

namespace Internal {
/// An argument of a Callable.
struct Given {
  void* address;
  Type type; ///< Of a scalar.
  bool isBuffer;
};
} // namespace Internal

/// A compiled pipeline that is given all its arguments in each call, and then its outputs.
class Callable {
  using Given = Internal::Given;
  using Entry = std::function<int(JITUserContext*, const std::vector<Given>&)>;

public:
  Callable() = default;
  explicit Callable(Entry entry) : entry_(std::move(entry)) {}
  bool defined() const { return entry_ != nullptr; }

  /// A JITUserContext* may come first. Returns an error code if there is a handler, or else throws.
  template <class First, class... Args>
  int operator()(First&& first, Args&&... args) const {
    if constexpr (std::is_convertible_v<First, JITUserContext*>)
      return entry_(first, {describe(args)...});
    else
      return entry_(nullptr, {describe(first), describe(args)...});
  }
  template <class... Args>
  std::function<int(Args...)> make_std_function() const {
    return *this;
  }

private:
  template <class T>
  static Given describe(const T& value) {
    if constexpr (std::is_class_v<T> && !std::is_same_v<T, float16_t>)
      return {const_cast<halide_buffer_t*>(value.raw_buffer()), {}, true};
    else if constexpr (std::is_convertible_v<T, const halide_buffer_t*>)
      return {const_cast<halide_buffer_t*>(static_cast<const halide_buffer_t*>(value)), {}, true};
    else
      return {const_cast<T*>(&value), type_of<T>(), false};
  }

  Entry entry_;
};

/// A pipeline that has been lowered for a target, and can be written out.
class Module {
public:
  using Files = std::map<OutputFileType, std::string>;
  Module(std::string name, const Target& target, std::string text,
         std::function<void(const Files&)> writer)
      : name_(std::move(name)), target_(target), text_(std::move(text)),
        writer_(std::move(writer)) {}

  const std::string& name() const { return name_; }
  const Target& target() const { return target_; }
  void compile(const Files& files) const { writer_(files); }
  friend std::ostream& operator<<(std::ostream& stream, const Module& module) {
    return stream << module.text_;
  }

private:
  std::string name_;
  Target target_;
  std::string text_;
  std::function<void(const Files&)> writer_;
};

/// The runtime as an object file, for pipelines whose target has no_runtime.
void compile_standalone_runtime(const std::string& file, const Target& target);

namespace Internal {
class Compilable;
struct PipelineState;
} // namespace Internal

struct ExternCFunction {
  template <class Result, class... Args>
  ExternCFunction(Result (*function)(Args...)) : address_(reinterpret_cast<void*>(function)) {}
  void* address() const { return address_; }

private:
  void* address_;
};

/// What a pipeline calls by name: a C function; or, for an external stage, a Func or a Pipeline,
/// which takes the stage's arguments in the order of its infer_arguments().
struct JITExtern {
  template <class Result, class... Args>
  JITExtern(Result (*function)(Args...)) : JITExtern(ExternCFunction(function)) {}
  JITExtern(const ExternCFunction& function) : address_(function.address()) {}
  JITExtern(const Internal::Compilable& callee);

private:
  friend Internal::Access;
  void* address_ = nullptr;
  std::shared_ptr<Internal::PipelineState> state_;
};

namespace Internal {

/// The buffers that a pipeline is given to write.
struct Outputs {
  Outputs(const Realization& all) {
    for (size_t i = 0; i < all.size(); ++i)
      held.push_back(all[i]), raw.push_back(all[i].raw_buffer());
  }
  Outputs(std::initializer_list<Buffer<>> all) : Outputs(Realization(all)) {}
  Outputs(const std::vector<Buffer<>>& all) : Outputs(Realization(all)) {}
  template <class T, int D>
  Outputs(const Buffer<T, D>& only) : Outputs(Realization(only)) {}
  template <class T, int D>
  Outputs(const Runtime::Buffer<T, D>& only)
      : raw{const_cast<halide_buffer_t*>(only.raw_buffer())} {}
  template <class Raw, class = std::enable_if_t<std::is_same_v<Raw, halide_buffer_t>>>
  Outputs(Raw* only) : raw{only} {}

  std::vector<halide_buffer_t*> raw;
  std::vector<Buffer<>> held;
};

/// What a Func and a Pipeline can both do.
class Compilable {
  using Name = const std::string&;
  using Arguments = const std::vector<Argument>&;
  using File = OutputFileType;
  using Sizes = std::vector<int32_t>;

public:
  /// Allocates the outputs, and leaves their contents on the host.
  Realization realize(JITUserContext* context, const Sizes& sizes = {},
                      const Target& target = {}) const;
  Realization realize(JITUserContext* context, std::initializer_list<int32_t> sizes,
                      const Target& target = {}) const {
    return realize(context, Sizes(sizes), target);
  }
  Realization realize(const Sizes& sizes = {}, const Target& target = {}) const {
    return realize(nullptr, sizes, target);
  }
  Realization realize(std::initializer_list<int32_t> sizes, const Target& target = {}) const {
    return realize(nullptr, Sizes(sizes), target);
  }
  void realize(JITUserContext* context, const Outputs& outputs, const Target& target = {}) const;
  void realize(const Outputs& outputs, const Target& target = {}) const {
    realize(nullptr, outputs, target);
  }

  /// Gives each ImageParam that has no Buffer a new one, of the shape that these outputs need.
  void infer_input_bounds(const Outputs& outputs, const Target& target = {}) const;
  void infer_input_bounds(const Sizes& sizes, const Target& target = {}) const;
  void infer_input_bounds(std::initializer_list<int32_t> sizes, const Target& target = {}) const {
    infer_input_bounds(Sizes(sizes), target);
  }

  JITHandlers& jit_handlers() const;
  void set_jit_externs(const std::map<std::string, JITExtern>& externs) const;
  const std::map<std::string, JITExtern>& get_jit_externs() const;
  void invalidate_cache() const;
  /// A later realize with no target uses this one.
  void compile_jit(const Target& target = {}) const;

  Callable compile_to_callable(Arguments arguments,
                               const Target& target = get_jit_target_from_environment()) const;

  void print_loop_nest() const;
  std::vector<Argument> infer_arguments() const;
  void compile_to(const std::map<File, std::string>& files, Arguments arguments, Name function,
                  const Target& target = get_target_from_environment()) const;
  Module compile_to_module(Arguments arguments, Name function = "",
                           const Target& target = get_target_from_environment()) const;
  void compile_to_lowered_stmt(Name file, Arguments arguments, StmtOutputFormat format = Text,
                               const Target& target = get_target_from_environment()) const {
    compile_to({{format == HTML ? File::stmt_html : File::stmt, file}}, arguments, "", target);
  }
  void compile_to_conceptual_stmt(Name file, Arguments arguments, StmtOutputFormat format = Text,
                                  const Target& target = get_target_from_environment()) const {
    compile_to_lowered_stmt(file, arguments, format, target);
  }
  void compile_to_static_library(Name stem, Arguments arguments, Name function = "",
                                 const Target& target = get_target_from_environment()) const {
    compile_to({{File::static_library, stem + ".a"}, {File::c_header, stem + ".h"}}, arguments,
               function, target);
  }
  /// Each call runs the code for the first target whose instructions the processor has, or else
  /// for the last.
  void compile_to_multitarget_static_library(Name stem, Arguments arguments,
                                             const std::vector<Target>& targets) const;
  void compile_to_file(Name stem, Arguments arguments, Name function = "",
                       const Target& target = get_target_from_environment()) const {
    compile_to({{File::object, stem + ".o"}, {File::c_header, stem + ".h"}}, arguments, function,
               target);
  }
#define CW_HALIDE_COMPILE_TO(name, kind)                                                           \
  void name(Name file, Arguments arguments, Name function = "",                                    \
            const Target& target = get_target_from_environment()) const {                          \
    compile_to({{File::kind, file}}, arguments, function, target);                                 \
  }                                                                                                \
  void name(Name file, Arguments arguments, const Target& target) const {                          \
    name(file, arguments, "", target);                                                             \
  }
  CW_HALIDE_COMPILE_TO(compile_to_object, object)
  CW_HALIDE_COMPILE_TO(compile_to_c, c_source)
  CW_HALIDE_COMPILE_TO(compile_to_header, c_header)
  CW_HALIDE_COMPILE_TO(compile_to_assembly, assembly)
  CW_HALIDE_COMPILE_TO(compile_to_bitcode, bitcode)
  CW_HALIDE_COMPILE_TO(compile_to_llvm_assembly, llvm_assembly)
#undef CW_HALIDE_COMPILE_TO

protected:
  friend Access;
  std::shared_ptr<PipelineState> state_;
};

} // namespace Internal

} // namespace Halide
