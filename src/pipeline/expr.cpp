#include "pipeline/expr.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace cw::pipeline {
namespace {

/// Walks are recursive, and run on the user's stack too.
constexpr std::uint32_t kMaxDepth = 10'000;

std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

void absorb(Id& id, std::uint64_t word) {
  id.low = scramble((id.low ^ word) + id.high + 0x9e3779b97f4a7c15);
  id.high = scramble(std::rotl(id.high, 23) + word) ^ id.low;
}

Expr rewriteWhere(const Expr& e, std::uint64_t variables, IdMap<Expr>& done,
                  const std::function<Expr(const Expr&)>& rule) {
  if (variables && !(e->variables & variables))
    return e;
  if (const auto found = done.find(e->id); found != done.end())
    return found->second;
  Exprs args;
  args.reserve(e->args.size());
  for (const Expr& arg : e->args)
    args.push_back(rewriteWhere(arg, variables, done, rule));
  return done[e->id] = rule(remake(e, std::move(args)));
}

bool search(const Expr& e, std::uint64_t variables, IdSet& seen,
            const std::function<bool(const Expr&)>& test) {
  if (variables && !(e->variables & variables))
    return false;
  if (!e->args.empty() && !seen.insert(e->id).second)
    return false;
  return test(e) || std::ranges::any_of(
                        e->args, [&](const Expr& a) { return search(a, variables, seen, test); });
}

} // namespace

Referent::~Referent() = default;
Node::~Node() = default;

Expr::Expr(int value) : Expr(constant(kInt, value)) {}

const Expr& Expr::operator[](std::size_t operand) const {
  return node_->args[operand];
}

std::uint64_t variableBit(const std::string& name) {
  return std::uint64_t{1} << (std::hash<std::string>()(name) % 64);
}

Expr make(Op op, Type type, Exprs args, std::int64_t value, std::string name,
          std::shared_ptr<Referent> referent) {
  auto node = std::make_shared<Node>();
  absorb(node->id, (static_cast<unsigned>(op) << 16) | (type.code() << 8) | type.bits());
  absorb(node->id, value);
  for (std::size_t at = 0; at < name.size(); at += 8) {
    std::uint64_t word = 0;
    name.copy(reinterpret_cast<char*>(&word), sizeof word, at);
    absorb(node->id, word);
  }
  node->variables = op == Op::Var ? variableBit(name) : 0;
  node->readsMemory = (op >= Op::Undef && op <= Op::Extern) || op == Op::Load || op == Op::Query;
  for (const Expr& arg : args) {
    if (!arg)
      refuse("an undefined Expr is used in an expression");
    absorb(node->id, arg->id.low);
    absorb(node->id, arg->id.high);
    node->variables |= arg->variables;
    node->readsMemory |= arg->readsMemory;
    node->depth = std::max(node->depth, arg->depth + 1);
  }
  if (node->depth > kMaxDepth)
    refuse("an expression is nested more than ", kMaxDepth, " deep; use an RDom, or compute_root");
  node->op = op;
  node->type = type;
  node->args = std::move(args);
  node->value = value;
  node->name = std::move(name);
  node->referent = std::move(referent);
  return {std::move(node)};
}

Expr remake(const Expr& e, Exprs args) {
  if (std::ranges::equal(args, e->args, {}, &Expr::node, &Expr::node))
    return e;
  return make(e->op, e->type, std::move(args), e->value, e->name, e->referent);
}

Expr constant(Type type, std::int64_t value) {
  if (type.is_float())
    return real(type, static_cast<double>(value));
  const int spare = 64 - type.bits();
  const std::uint64_t raised = static_cast<std::uint64_t>(value) << spare;
  return make(Op::Const, type, {},
              type.is_int() ? static_cast<std::int64_t>(raised) >> spare
                            : static_cast<std::int64_t>(raised >> spare));
}

Expr real(Type type, double value) {
  const double rounded = type.bits() == 16   ? static_cast<double>(static_cast<_Float16>(value))
                         : type.bits() == 32 ? static_cast<float>(value)
                                             : value;
  return make(Op::Const, type, {}, std::bit_cast<std::int64_t>(rounded));
}

Expr boolean(bool value) {
  return constant(kBool, value);
}

Expr text(std::string words) {
  return make(Op::Text, kHandle, {}, 0, std::move(words));
}

Expr variable(std::string name, Type type, std::shared_ptr<Referent> referent) {
  return make(Op::Var, type, {}, 0, std::move(name), std::move(referent));
}

Expr descriptor(std::string buffer, Type type) {
  return make(Op::Descriptor, kHandle, {}, std::bit_cast<std::uint32_t>(type), std::move(buffer));
}

Type describedType(const Expr& descriptor) {
  return std::bit_cast<Type>(static_cast<std::uint32_t>(descriptor->value));
}

Expr lowest(Type type) {
  if (type.is_float())
    return real(type, -std::numeric_limits<double>::infinity());
  return constant(type, type.is_int() ? std::int64_t{1} << (type.bits() - 1) : 0);
}

Expr highest(Type type) {
  if (type.is_float())
    return real(type, std::numeric_limits<double>::infinity());
  return constant(type, ~lowest(type)->value);
}

std::optional<std::int64_t> asInteger(const Expr& e) {
  if (e && e->op == Op::Const && !e->type.is_float())
    return e->value;
  return std::nullopt;
}

double asNumber(const Expr& e) {
  if (e->type.is_float())
    return std::bit_cast<double>(e->value);
  return e->type.is_int() ? static_cast<double>(e->value)
                          : static_cast<double>(static_cast<std::uint64_t>(e->value));
}

std::uint64_t bitsOf(const Expr& e) {
  if (e->type == Halide::Float(16))
    return std::bit_cast<std::uint16_t>(static_cast<_Float16>(asNumber(e)));
  if (e->type == Halide::Float(32))
    return std::bit_cast<std::uint32_t>(static_cast<float>(asNumber(e)));
  return static_cast<std::uint64_t>(e->value);
}

bool isConstant(const Expr& e, std::int64_t value) {
  return asInteger(e) == value;
}

bool same(const Expr& a, const Expr& b) {
  return a && b && a->id == b->id;
}

Expr binary(Op op, const Expr& a, const Expr& b) {
  const bool compares = op == Op::Eq || op == Op::Lt || op == Op::Le;
  return make(op, compares || !a ? kBool : a->type, {a, b});
}

#define CW_BINARY(function, op)                                                                    \
  Expr function(const Expr& a, const Expr& b) {                                                    \
    return binary(Op::op, a, b);                                                                   \
  }
CW_BINARY(operator+, Add)
CW_BINARY(operator-, Sub)
CW_BINARY(operator*, Mul)
CW_BINARY(operator/, Div)
CW_BINARY(operator%, Mod)
CW_BINARY(operator<, Lt)
CW_BINARY(operator<=, Le)
CW_BINARY(equal, Eq)
CW_BINARY(min, Min)
CW_BINARY(max, Max)

Expr allOf(const Exprs& conditions) {
  Expr all;
  for (const Expr& each : conditions)
    all = all ? binary(Op::And, all, each) : each;
  return all ? all : boolean(true);
}

Expr negation(const Expr& a) {
  return make(Op::Not, a->type, {a});
}

Expr select(const Expr& condition, const Expr& a, const Expr& b) {
  return make(Op::Select, a->type, {condition, a, b});
}

Expr cast(Type type, const Expr& a) {
  if (a->type == type)
    return a;
  const Expr e = make(Op::Cast, type, {a});
  const Expr folded = fold(e);
  return folded ? folded : e;
}

Exprs conjuncts(const Expr& condition) {
  if (condition->op != Op::And)
    return {condition};
  Exprs parts = conjuncts(condition[0]);
  for (const Expr& part : conjuncts(condition[1]))
    parts.push_back(part);
  return parts;
}

void visit(const Expr& e, IdSet& seen, const std::function<void(const Expr&)>& action) {
  if (!e || !seen.insert(e->id).second)
    return;
  for (const Expr& arg : e->args)
    visit(arg, seen, action);
  action(e);
}

void visit(const Expr& e, const std::function<void(const Expr&)>& action) {
  IdSet seen;
  visit(e, seen, action);
}

bool contains(const Expr& e, const std::function<bool(const Expr&)>& test) {
  IdSet seen;
  return e && search(e, 0, seen, test);
}

bool uses(const Expr& e, const std::string& variable) {
  IdSet seen;
  return e && search(e, variableBit(variable), seen, [&](const Expr& node) {
           return node->op == Op::Var && node->name == variable;
         });
}

bool hasEffect(const Expr& e) {
  return e->op == Op::Print || e->op == Op::Require || e->op == Op::Trace ||
         (e->op == Op::Extern && e->value != kPure);
}

bool isEager(const Expr& e) {
  return hasEffect(e) || e->op == Op::Extern || e->op == Op::Call || e->op == Op::Image;
}

Expr rewrite(const Expr& e, const std::function<Expr(const Expr&)>& rule) {
  IdMap<Expr> done;
  return e ? rewriteWhere(e, 0, done, rule) : e;
}

Expr substitute(const Expr& e, const Bindings& bindings) {
  if (!e || bindings.empty())
    return e;
  std::uint64_t variables = 0;
  for (const auto& [name, value] : bindings)
    variables |= variableBit(name);
  IdMap<Expr> done;
  return rewriteWhere(e, variables, done, [&](const Expr& node) {
    const auto found = node->op == Op::Var ? bindings.find(node->name) : bindings.end();
    return found == bindings.end() ? node : found->second;
  });
}

} // namespace cw::pipeline
