// Running a pipeline, and writing it out.
#pragma once

#include "param.h"
#include "target.h"

#include <functional>
#include <map>

namespace Halide {

enum class OutputFileType {
  assembly,
  bitcode,
  c_header,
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

/// A compiled pipeline that is given all its arguments in each call, and then its outputs.
class Callable {
public:
  struct Given {
    void* address;
    Type type; ///< Of a scalar.
    bool isBuffer;
  };
  using Entry = std::function<void(const std::vector<Given>&)>;

  Callable() = default;
  explicit Callable(Entry entry) : entry_(std::move(entry)) {}
  bool defined() const { return entry_ != nullptr; }

  /// Returns 0, or throws.
  template <class... Args>
  int operator()(Args&&... args) const {
    entry_({describe(args)...});
    return 0;
  }

private:
  template <class T>
  static Given describe(const T& value) {
    if constexpr (std::is_class_v<T>)
      return {const_cast<halide_buffer_t*>(value.raw_buffer()), {}, true};
    else if constexpr (std::is_same_v<T, halide_buffer_t*>)
      return {value, {}, true};
    else
      return {const_cast<T*>(&value), type_of<T>(), false};
  }

  Entry entry_;
};

namespace Internal {

struct PipelineState;

/// What a Func and a Pipeline can both do.
class Compilable {
  using Name = const std::string&;
  using Arguments = const std::vector<Argument>&;
  using File = OutputFileType;

public:
  /// Allocates the outputs, and leaves their contents on the host.
  Realization realize(const std::vector<int32_t>& sizes = {}, const Target& target = {}) const;
  Realization realize(std::initializer_list<int32_t> sizes, const Target& target = {}) const {
    return realize(std::vector(sizes), target);
  }
  void realize(const Realization& outputs, const Target& target = {}) const;
  template <class T, int D>
  void realize(Runtime::Buffer<T, D>& output, const Target& target = {}) const {
    run({output.raw_buffer()}, target);
  }
  /// A later realize with no target uses this one.
  void compile_jit(const Target& target = {}) const;

  Callable compile_to_callable(Arguments arguments,
                               const Target& target = get_jit_target_from_environment()) const;

  void print_loop_nest() const;
  std::vector<Argument> infer_arguments() const;
  void compile_to(const std::map<File, std::string>& files, Arguments arguments, Name function,
                  const Target& target = get_target_from_environment()) const;
  void compile_to_lowered_stmt(Name file, Arguments arguments, StmtOutputFormat format = Text,
                               const Target& target = get_target_from_environment()) const {
    compile_to({{format == HTML ? File::stmt_html : File::stmt, file}}, arguments, "", target);
  }
  void compile_to_static_library(Name stem, Arguments arguments, Name function = "",
                                 const Target& target = get_target_from_environment()) const {
    compile_to({{File::static_library, stem + ".a"}, {File::c_header, stem + ".h"}}, arguments,
               function, target);
  }
  void compile_to_file(Name stem, Arguments arguments, Name function = "",
                       const Target& target = get_target_from_environment()) const {
    compile_to({{File::object, stem + ".o"}, {File::c_header, stem + ".h"}}, arguments, function,
               target);
  }
#define CW_HALIDE_COMPILE_TO(name, kind)                                                           \
  void name(Name file, Arguments arguments, Name function = "",                                    \
            const Target& target = get_target_from_environment()) const {                          \
    compile_to({{File::kind, file}}, arguments, function, target);                                 \
  }
  CW_HALIDE_COMPILE_TO(compile_to_object, object)
  CW_HALIDE_COMPILE_TO(compile_to_header, c_header)
  CW_HALIDE_COMPILE_TO(compile_to_assembly, assembly)
  CW_HALIDE_COMPILE_TO(compile_to_bitcode, bitcode)
  CW_HALIDE_COMPILE_TO(compile_to_llvm_assembly, llvm_assembly)
#undef CW_HALIDE_COMPILE_TO

protected:
  void run(const std::vector<halide_buffer_t*>& outputs, const Target& target) const;
  std::shared_ptr<PipelineState> state_;
};

} // namespace Internal

} // namespace Halide
