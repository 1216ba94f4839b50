// Constants, variables and reduction domains.
#include "api/halide/bridge.hpp"

#include <algorithm>
#include <ostream>

namespace Halide {
using Internal::index;
using Internal::operand;
using Internal::raised;

core::Exprs Internal::lowered(const std::vector<Expr>& list) {
  core::Exprs out;
  for (const Expr& e : list)
    out.push_back(lowered(e));
  return out;
}

core::Expr Internal::operand(const Expr& e) {
  if (!e.defined())
    refuse("an undefined Expr is used");
  return lowered(e);
}

core::Expr Internal::index(const Expr& e) {
  if (e.defined() && !e.type().is_int_or_uint())
    refuse(lowered(e), " is used as a size or a coordinate, but has the type ", e.type());
  return e.defined() ? core::cast(core::kInt, lowered(e)) : core::Expr();
}

core::Exprs Internal::expandImplicit(const std::vector<Expr>& args, std::size_t count) {
  core::Exprs out;
  for (const Expr& arg : args) {
    if (operand(arg)->op != Op::Var || Access::node(arg)->name != "_")
      out.push_back(lowered(arg));
    else
      for (int i = 0; args.size() + i <= count; ++i)
        out.push_back(lowered(Var::implicit(i)));
  }
  return out;
}

Expr::Expr(int32_t value) : Expr(Int(32), value) {}
Expr::Expr(float value) : node_(core::real(Float(32), value).node()) {}
Expr::Expr(double value) : node_(core::real(Float(64), value).node()) {}
Expr::Expr(float16_t value) : node_(core::real(Float(16), static_cast<double>(value)).node()) {}
Expr::Expr(const std::string& text) : node_(core::text(text).node()) {}
Expr::Expr(Type type, int64_t value) : node_(core::constant(type, value).node()) {}

Type Expr::type() const {
  return operand(*this)->type;
}

bool Expr::same_as(const Expr& other) const {
  return node_ == other.node_ || core::same(node_, other.node_);
}

Expr Type::min() const {
  return raised(core::lowest(*this));
}

Expr Type::max() const {
  return raised(core::highest(*this));
}

std::ostream& operator<<(std::ostream& stream, const Expr& e) {
  return stream << core::textOf(Internal::lowered(e));
}

std::ostream& operator<<(std::ostream& stream, const Type& type) {
  return stream << core::textOf(type);
}

std::ostream& operator<<(std::ostream& stream, const Tuple& tuple) {
  return stream << cat("(", Internal::lowered(tuple.as_vector()), ")");
}

std::ostream& operator<<(std::ostream& stream, const RDom& domain) {
  stream << "RDom(";
  for (int d = 0; d < domain.dimensions(); ++d)
    stream << (d > 0 ? ", " : "") << domain[d].min() << ", " << domain[d].extent();
  return stream << ")";
}

std::ostream& operator<<(std::ostream& stream, TailStrategy tail) {
  constexpr std::array kNames{"RoundUp",
                              "GuardWithIf",
                              "Predicate",
                              "PredicateLoads",
                              "PredicateStores",
                              "ShiftInwards",
                              "ShiftInwardsAndBlend",
                              "RoundUpAndBlend",
                              "Auto"};
  return stream << kNames.at(static_cast<std::size_t>(tail));
}

std::ostream& operator<<(std::ostream& stream, MemoryType memory) {
  constexpr std::array kNames{"Auto",      "Heap",       "Stack",       "Register",
                              "GPUShared", "GPUTexture", "LockedCache", "VTCM"};
  return stream << kNames.at(static_cast<std::size_t>(memory));
}

Var::Var() : name_(core::anonymousName("v")) {}

Var::operator Expr() const {
  return raised(core::variable(name_));
}

RVar::RVar() : name_(core::anonymousName("r")) {}

RVar::operator Expr() const {
  if (!domain_)
    refuse("the RVar '", name_, "' is used in an expression, but belongs to no RDom");
  return raised(core::variable(name_, core::kInt, domain_));
}

Expr RVar::min() const {
  return domain_ ? raised(domain_->variables[index_].min) : Expr();
}

Expr RVar::extent() const {
  return domain_ ? raised(domain_->variables[index_].extent) : Expr();
}

RDom::RDom(const Region& region, const std::string& name, Location where)
    : domain_(std::make_shared<core::Domain>()) {
  const std::string stem = name.empty() ? core::anonymousName("r") : core::uniqueName(name);
  const std::array members{&x, &y, &z, &w};
  for (const Range& range : region) {
    const std::size_t d = domain_->variables.size();
    for (const Expr& e : {range.min, range.extent})
      if (!core::parameterised(operand(e)))
        refuse(where, "the bounds of an RDom may depend only on parameters, but one is ",
               operand(e));
    domain_->variables.push_back(
        {cat(stem, "$", d < members.size() ? std::string(1, "xyzw"[d]) : cat(d)),
         core::parameterised(index(range.min)), core::parameterised(index(range.extent))});
    if (d < members.size())
      *members[d] = (*this)[static_cast<int>(d)];
  }
}

int RDom::dimensions() const {
  return domain_ ? static_cast<int>(domain_->variables.size()) : 0;
}

RVar RDom::operator[](int d) const {
  if (d < 0 || d >= dimensions())
    refuse("an RDom of ", dimensions(), " dimensions has no variable ", d);
  RVar variable(domain_->variables[d].name);
  variable.domain_ = domain_;
  variable.index_ = d;
  return variable;
}

RDom::operator RVar() const {
  if (dimensions() != 1)
    refuse("an RDom of ", dimensions(), " dimensions is used as one variable; name r.x or r.y");
  return x;
}

void RDom::where(const Expr& predicate, Location where) {
  const auto used = core::domainOf({operand(predicate)}, where);
  if (!domain_ || !predicate.type().is_bool() || (used && used != domain_))
    refuse(where, "where() needs a bool that uses no other RDom");
  domain_->predicates.push_back(core::disown(operand(predicate), *domain_));
}

Tuple::Tuple(const FuncRef& call) {
  for (std::size_t element = 0; element < call.size(); ++element)
    parts_.push_back(call.size() == 1 ? call : call[static_cast<int>(element)]);
}

} // namespace Halide
