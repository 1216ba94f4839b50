// Expressions: an immutable graph with no bindings. Each node has a 128-bit digest of its
// structure, which is its identity, so every walk handles equal subexpressions once.
#pragma once

#include "pipeline/text.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace cw::pipeline {

inline constexpr Type kInt = Halide::Int(32);
inline constexpr Type kLong = Halide::Int(64);
inline constexpr Type kBool = Halide::Bool();
inline constexpr Type kHandle = Halide::Handle();

enum class Op : std::uint8_t {
  Const, ///< `value`, which holds a double's bits for a float.
  Text,  ///< `name`.
  Var,   ///< `name`. It may refer to a Parameter or a Domain.
  Cast,
  Reinterpret,
  Add,
  Sub,
  Mul,
  Div, ///< Euclidean for integers, and 0 if the divisor is.
  Mod,
  Min,
  Max,
  Eq,
  Lt,
  Le,
  And, ///< These four are bitwise, and so logical on bool.
  Or,
  Xor,
  Not,
  Shl,
  Shr,
  Select,
  MulAdd, ///< Contracted before inlining, so that no schedule changes the rounding.
  Math,   ///< The function `name`.
  Likely, ///< A condition that holds in a loop's steady state.
  AtMost, ///< The first operand, which is known not to pass the second.
  AtLeast,
  Undef,
  Print,    ///< (result, condition, parts...).
  Require,  ///< The same, but the pipeline fails with the message unless the condition holds.
  Trace,    ///< (result, coordinates...). `value` is the event, plus 256 times the tuple's element.
  Call,     ///< Element `value` of the Function `name`.
  Image,    ///< An element of the buffer Parameter `name`.
  Extern,   ///< The C function `name`.
  Context,  ///< The user's.
            // The rest arise in lowering.
  Room,     ///< Any number not below the operand; if large, a multiple of `value`.
  Load,     ///< An element of the buffer `name`.
  Prefetch, ///< Of the operand, which is a Load.
  Reduce,   ///< Joins the lanes of (operand, a Ramp) with the Op `value`.
  Ramp,     ///< `value` lanes: (base, stride).
  Interleave, ///< A lane of each operand in turn; each has `value` lanes.
  Descriptor, ///< The halide_buffer_t of the buffer `name`. See describedType.
  Query,      ///< A new halide_buffer_t: (a Descriptor to crop, or a zero, min, extent, ...).
  Field,      ///< Word `value` of the dimensions of a halide_buffer_t.
  GroupId,    ///< In dimension `value`.
  ThreadId,
  // These stand only in definitions.
  Tag,    ///< (result, keys...): in a memoised function's key, the keys stand for the result.
  Packet, ///< Of scatter and gather: an update makes one store for each operand.
};

/// The `value` of a float operation that must stay as it is written.
inline constexpr std::int64_t kStrict = 1;
/// The `value` of a call to a C function that has no effect.
inline constexpr std::int64_t kPure = 1;
/// The `value` of a call to another pipeline.
inline constexpr std::int64_t kNested = 2;

struct Id {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  auto operator<=>(const Id&) const = default;
};

struct IdHash {
  std::size_t operator()(const Id& id) const { return id.low; }
};

template <class T>
using IdMap = std::unordered_map<Id, T, IdHash>;
using IdSet = std::unordered_set<Id, IdHash>;

/// What a node may keep alive: a Function, a Parameter or a Domain.
struct Referent {
  Referent() = default;
  Referent(const Referent&) = default;
  Referent& operator=(const Referent&) = default;
  virtual ~Referent();
};

struct Node;

class Expr {
public:
  Expr() = default;
  Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  Expr(int value);

  const Node* operator->() const { return node_.get(); }
  const Expr& operator[](std::size_t operand) const;
  explicit operator bool() const { return node_ != nullptr; }
  [[nodiscard]] const std::shared_ptr<const Node>& node() const { return node_; }

private:
  std::shared_ptr<const Node> node_;
};

using Exprs = std::vector<Expr>;

struct Node {
  Op op;
  Type type;
  Exprs args;
  std::int64_t value = 0;
  std::string name;
  std::shared_ptr<Referent> referent;

  // Derived by make().
  Id id;
  std::uint64_t variables = 0; ///< One bit for each variable's name, so that walks can skip.
  std::uint32_t depth = 0;
  bool readsMemory = false; ///< Or has an effect.
  ~Node();
};

Expr make(Op op, Type type, Exprs args, std::int64_t value = 0, std::string name = {},
          std::shared_ptr<Referent> referent = {});
/// `e` with other operands.
Expr remake(const Expr& e, Exprs args);

/// Wraps to an integer type's range.
Expr constant(Type type, std::int64_t value);
Expr real(Type type, double value);
Expr boolean(bool value);
Expr text(std::string words);
Expr variable(std::string name, Type type = kInt, std::shared_ptr<Referent> referent = {});
Expr descriptor(std::string buffer, Type type);
Type describedType(const Expr& descriptor);
Expr lowest(Type type);
Expr highest(Type type);

std::optional<std::int64_t> asInteger(const Expr& e);
/// The value of a constant of any type.
double asNumber(const Expr& e);
/// The same as it lies in memory, from the lowest byte.
std::uint64_t bitsOf(const Expr& e);
bool isConstant(const Expr& e, std::int64_t value);
bool same(const Expr& a, const Expr& b);

// The operands have one type.
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator%(const Expr& a, const Expr& b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr allOf(const Exprs& conditions);
Expr equal(const Expr& a, const Expr& b);
Expr negation(const Expr& a);
Expr min(const Expr& a, const Expr& b);
Expr max(const Expr& a, const Expr& b);
Expr select(const Expr& condition, const Expr& a, const Expr& b);
Expr cast(Type type, const Expr& a);
Expr binary(Op op, const Expr& a, const Expr& b);

/// The value of an operation on constants, or nothing if it is left to the device.
Expr fold(const Expr& e);

/// The parts of a && b && c.
Exprs conjuncts(const Expr& condition);

/// Calls `action` once on each distinct node, operands first.
void visit(const Expr& e, const std::function<void(const Expr&)>& action);
void visit(const Expr& e, IdSet& seen, const std::function<void(const Expr&)>& action);
bool contains(const Expr& e, const std::function<bool(const Expr&)>& test);
bool uses(const Expr& e, const std::string& variable);
/// Whether this node itself, not counting its operands, does more than give a value.
bool hasEffect(const Expr& e);
/// Whether its operands must be right even on the side of a select that is not taken.
bool isEager(const Expr& e);
std::uint64_t variableBit(const std::string& name);

/// Rebuilds an expression from the leaves up. `rule` sees each node with its new operands.
Expr rewrite(const Expr& e, const std::function<Expr(const Expr&)>& rule);

using Bindings = std::map<std::string, Expr>;
Expr substitute(const Expr& e, const Bindings& bindings);

/// Large shared subexpressions are named, so the text is no longer than the graph.
std::string textOf(const Expr& e);
std::string textOf(const Exprs& list);

} // namespace cw::pipeline
