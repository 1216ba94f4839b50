// What the user builds: functions, their definitions and schedules, and the pipeline's parameters.
#pragma once

#include "pipeline/expr.hpp"

namespace cw::ir {
struct Program;
} // namespace cw::ir

namespace cw::pipeline {

using Halide::MemoryType;
using Halide::TailStrategy;

/// A scalar or a buffer that is given when the pipeline runs.
struct Parameter : Referent {
  struct Dimension {
    Expr min, extent, stride; ///< Constraints, where defined.
    Expr minEstimate, extentEstimate;
  };

  /// A scalar, unless `dimensions` is given.
  static std::shared_ptr<Parameter> create(std::string name, Type type, int dimensions = -1);
  void setDimensions(int count);

  std::string name;  ///< Unique.
  std::string label; ///< As the user gave it.
  Type type;
  bool isBuffer = false;
  bool isConstant = false; ///< A buffer that an expression names directly.
  std::vector<Dimension> dimensions;
  Expr least, most, estimate;
  Expr value; ///< If it is defined, the pipeline works this scalar out for itself when it starts.

  std::uint64_t scalar = 0; ///< The value for the next run.
  std::shared_ptr<halide_buffer_t> buffer;
};

using ParameterPtr = std::shared_ptr<Parameter>;

/// `e` in terms of parameters alone, in which an element of an input counts as one. Undefined if it
/// depends on anything else.
Expr parameterised(const Expr& e);

/// The variable `buffer.part.d`, where the part is "min", "extent" or "stride".
Expr shapeOf(const std::string& buffer, std::string_view part, std::size_t d);
Expr shapeOf(const ParameterPtr& buffer, std::string_view part, std::size_t d);

/// A reduction domain.
struct Domain : Referent {
  struct Variable {
    std::string name;
    Expr min, extent;
  };
  std::vector<Variable> variables; ///< Innermost first.
  Exprs predicates;
};

enum class LoopKind : std::uint8_t { Serial, Parallel, Vectorised, Unrolled, GpuBlock, GpuThread };

struct Loop {
  std::string name; ///< The user's, which a split may use again.
  std::string id;   ///< Unique in its stage. At first it is the name.
  LoopKind kind = LoopKind::Serial;
  bool reduces = false; ///< Its iterations may touch the same element.
  bool isRVar = false;
  bool mayPartition = true;
  bool isInCall = false; ///< The C function of an external stage runs it itself.
};

/// whole = outer * factor + inner. With no factor, `whole` is the two fused. With no `whole`,
/// `inner` is a new loop of one iteration.
struct Split {
  std::string whole, outer, inner;
  Expr factor;
  TailStrategy tail = TailStrategy::Auto;
};

/// A place in the loop nest.
struct Level {
  enum class Kind : std::uint8_t { Inline, Root, Loop, Innermost };
  Kind kind = Kind::Inline;
  std::string function;
  std::string loop;
  int stage = -1; ///< Any, if negative.
  Location location;
};

struct Prefetch {
  std::string buffer;
  std::string at, from; ///< Loops.
  Expr offset;
};

struct Schedule {
  std::vector<Loop> loops; ///< Innermost first.
  std::vector<Split> splits;
  int derived = 0; ///< How many loops have been made, for their ids.
  bool isAtomic = false;
  bool allowsRaces = false;
  std::optional<Level> partner; ///< Named by compute_with.
  std::vector<Prefetch> prefetches;

  Expr condition; ///< Of a specialisation.
  std::vector<Schedule> specialisations;
  std::optional<std::string> failure; ///< What to say if no specialisation applies.

  /// The index of the loop with this name, or -1.
  [[nodiscard]] int find(const std::string& name) const;
};

/// One stage: f(args) = values, for each point of the domain.
struct Definition {
  Exprs args;
  Exprs values;
  Domain domain;
  Schedule schedule;
  Location location;
};

inline constexpr std::string_view kOutermost = "__outermost";

/// A stage that is a C function, or a kernel in any of Crosswarp's languages.
struct External {
  struct Argument {
    Expr value;    ///< A scalar; or a Call or an Image with no operands, for a whole buffer.
    Exprs extents; ///< Of a kernel's buffer.
  };
  std::string name;
  std::vector<Argument> arguments;
  Schedule schedule;       ///< Of a C function, which is called once for each tile.
  bool isPipeline = false; ///< A JIT has a NestedPipeline for the name, in place of a C function.

  // For a kernel.
  std::string file;
  std::string source;
  std::string constants; ///< As text, to tell one compilation of the source from another.
  /// Gives an Executable, and the kernel's full name in it.
  std::function<std::pair<std::shared_ptr<const ir::Program>, std::string>()> compile;
  Exprs extents, grid, group;
  [[nodiscard]] bool isKernel() const { return !file.empty(); }
};

struct Function : Referent {
  struct Dimension {
    std::string name;
    Expr min, extent;        ///< From bound and bound_extent.
    Expr modulus, remainder; ///< From align_bounds. With no remainder, only the extent is aligned.
    Expr minEstimate, extentEstimate;
    Expr storageMultiple, storageExtent, fold;
  };

  std::string name;
  std::string origin; ///< Its name; or in a clone, the first function's.
  Location location;
  std::vector<Dimension> dimensions;
  std::vector<Type> types; ///< They may be declared before it is defined.
  int declaredDimensions = -1;
  std::vector<Definition> stages;
  std::optional<External> external;
  std::vector<ParameterPtr> outputs; ///< Its buffers, if it is a pipeline's output.

  /// Shared, since a generator's parameter may be set after it is used. No store level means the
  /// compute level.
  std::shared_ptr<Level> computeLevel = std::make_shared<Level>();
  std::shared_ptr<Level> storeLevel = std::make_shared<Level>();
  std::vector<int> storageOrder; ///< Innermost first.
  MemoryType memory = MemoryType::Auto;
  bool tracesLoads = false;
  bool tracesStores = false;
  bool tracesRealisations = false;
  std::string debugFile; ///< From debug_to_file.
  bool isAsync = false;
  bool hoistsStorage = false;
  Expr ring; ///< From ring_buffer.
  bool isMemoised = false;
  Expr evictionKey;
  Exprs memoKey;     ///< In lowering, all that a memoised function's values depend on.
  std::string group; ///< In lowering, the first of the functions that compute_with joins it to.

  /// What each caller calls in its place. The empty name stands for all other callers.
  std::map<std::string, std::shared_ptr<Function>> wrappers;

  [[nodiscard]] bool isDefined() const { return !stages.empty() || external; }
  [[nodiscard]] bool isPure() const { return stages.size() == 1 && !external; }
  /// Whether dimension `d` of a stage's left side is that dimension's own variable.
  [[nodiscard]] bool isPureIn(std::size_t stage, std::size_t d) const;
  /// "f" or "f.update(0)".
  [[nodiscard]] std::string stageName(std::size_t stage) const;
  /// The name of the memory for one element of its tuple.
  [[nodiscard]] std::string bufferName(std::size_t element) const;
  Dimension& dimension(const std::string& variable, Location where);
  /// Makes its output buffers if need be.
  const std::vector<ParameterPtr>& outputBuffers();
};

using FunctionPtr = std::shared_ptr<Function>;

FunctionPtr createFunction(const std::string& name, Location location);

/// Checks the arguments, and converts them to int32.
Expr call(const FunctionPtr& function, Exprs args, int element = 0);
Expr coordinate(const Expr& e, std::string_view owner);

/// Adds the pure definition, or else an update.
void define(Function& function, Exprs args, Exprs values, Location location);
void defineExternal(Function& function, External external,
                    const std::vector<std::string>& variables, std::vector<Type> types,
                    Location location);

/// One definition for each store that a stage makes at a point, in order, free of Packets.
std::vector<Definition> storesOf(const Definition& stage);

/// One serial loop for each variable.
Schedule defaultSchedule(const Function& function, const Definition& stage);

/// The outputs and all that they call, producers first, without wrappers.
std::vector<FunctionPtr> functionsOf(const std::vector<FunctionPtr>& outputs);

/// The wrapper or clone of `function` for these callers, or for all if there are none.
FunctionPtr wrap(const FunctionPtr& function, const std::vector<std::string>& callers, bool clones);

/// `e`, but no longer keeping `owner` alive, so that `owner` can hold it.
Expr disown(const Expr& e, const Referent& owner);

/// The one reduction domain that these use, or null.
std::shared_ptr<Domain> domainOf(const Exprs& expressions, Location location);

/// Visits or replaces each expression of a definition, or of a function and its schedule.
void forEachExpr(Definition& definition, const std::function<void(Expr&)>& action);
void forEachExpr(Function& function, const std::function<void(Expr&)>& action);

/// Every change to a definition, a schedule or a constraint is counted, so that a compiled pipeline
/// can tell at once that it is current.
void noteEdit();
std::uint64_t editCount();

} // namespace cw::pipeline
