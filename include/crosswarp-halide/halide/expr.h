// Expressions and their variables.
#pragma once

#include "float16.h"

#include <iosfwd>
#include <memory>
#include <utility>
#include <vector>

namespace cw::pipeline {
struct Node;
struct Domain;
struct Function;
struct Level;
struct Parameter;
} // namespace cw::pipeline

namespace Halide {

namespace Internal {
template <class T, class... Args>
using IfAll = std::enable_if_t<(std::is_convertible_v<Args, T> && ...)>;
/// Lets a call with an Expr find this namespace's functions.
struct Operand {};
} // namespace Internal

class Expr : Internal::Operand {
public:
  Expr() = default;
  Expr(int32_t value);
  Expr(float value);
  Expr(float16_t value);
  Expr(const std::string& text);

  explicit Expr(double value);
  explicit Expr(int8_t value) : Expr(Int(8), value) {}
  explicit Expr(int16_t value) : Expr(Int(16), value) {}
  explicit Expr(int64_t value) : Expr(Int(64), value) {}
  explicit Expr(uint8_t value) : Expr(UInt(8), value) {}
  explicit Expr(uint16_t value) : Expr(UInt(16), value) {}
  explicit Expr(uint32_t value) : Expr(UInt(32), value) {}
  explicit Expr(uint64_t value) : Expr(UInt(64), static_cast<int64_t>(value)) {}
  explicit Expr(std::shared_ptr<const cw::pipeline::Node> node) : node_(std::move(node)) {}

  bool defined() const { return node_ != nullptr; }
  Type type() const;
  /// Whether the two have the same structure.
  bool same_as(const Expr& other) const;

private:
  friend Internal::Access;
  Expr(Type type, int64_t value);
  std::shared_ptr<const cw::pipeline::Node> node_;
};

std::ostream& operator<<(std::ostream& stream, const Expr& e);
std::ostream& operator<<(std::ostream& stream, const Type& type);

std::ostream& operator<<(std::ostream& stream, TailStrategy tail);
std::ostream& operator<<(std::ostream& stream, MemoryType memory);

class Var {
public:
  Var();
  explicit Var(std::string name) : name_(std::move(name)) {}
  static Var implicit(int index) { return Var("_" + std::to_string(index)); }
  static Var outermost() { return Var("__outermost"); }

  const std::string& name() const { return name_; }
  bool same_as(const Var& other) const { return name_ == other.name_; }
  bool is_placeholder() const { return name_ == "_"; }
  bool is_implicit() const {
    return name_.size() > 1 && name_[0] == '_' &&
           name_.find_first_not_of("0123456789", 1) == std::string::npos;
  }
  operator Expr() const;

private:
  std::string name_;
};

/// `_` stands for as many of _0, _1... as a call needs.
inline const Var _("_"), _0("_0"), _1("_1"), _2("_2"), _3("_3"), _4("_4"), _5("_5"), _6("_6"),
    _7("_7"), _8("_8"), _9("_9");

struct Range {
  Expr min, extent;
  Range() = default;
  Range(Expr first, Expr count) : min(std::move(first)), extent(std::move(count)) {}
};
using Region = std::vector<Range>;

/// A variable of an RDom, or a name for a loop that is split from one.
class RVar {
public:
  RVar();
  explicit RVar(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  Expr min() const;
  Expr extent() const;
  operator Expr() const;

private:
  friend class RDom;
  std::string name_;
  std::shared_ptr<cw::pipeline::Domain> domain_;
  size_t index_ = 0;
};

class RDom {
  using Location = Internal::Location;

public:
  RDom() = default;
  RDom(const Region& region, const std::string& name = "", Location where = Location::here());
  /// (min, extent) for each dimension, and then perhaps a name.
  template <class... Rest>
  RDom(const Expr& min, const Expr& extent, const Rest&... rest) {
    gather({}, min, extent, rest...);
  }
  /// The whole of a Buffer or an ImageParam.
  template <class Shaped, class = decltype(std::declval<const Shaped&>().dim(0).extent())>
  RDom(const Shaped& shaped) {
    Region region;
    for (int d = 0; d < shaped.dimensions(); ++d)
      region.emplace_back(shaped.dim(d).min(), shaped.dim(d).extent());
    gather(region);
  }

  bool defined() const { return domain_ != nullptr; }
  bool same_as(const RDom& other) const { return domain_ == other.domain_; }
  int dimensions() const;
  RVar operator[](int d) const;
  /// These need a domain of one dimension.
  operator RVar() const;
  operator Expr() const { return operator RVar(); }
  void where(const Expr& predicate, Location where = Location::here());

  RVar x, y, z, w;

private:
  void gather(const Region& region, const std::string& name = "") {
    *this = RDom(region, name, {});
  }
  template <class... Rest>
  void gather(Region region, const Expr& min, const Expr& extent, const Rest&... rest) {
    region.emplace_back(min, extent);
    gather(region, rest...);
  }

  std::shared_ptr<cw::pipeline::Domain> domain_;
};

/// Names a loop, and remembers where the schedule did so.
struct VarOrRVar {
private:
  using Location = Internal::Location;

public:
  VarOrRVar(const Var& v, Location where = Location::here()) : name_(v.name()), location_(where) {}
  VarOrRVar(const RVar& r, Location where = Location::here()) : name_(r.name()), location_(where) {}
  VarOrRVar(std::string name, bool /*isRVar*/) : name_(std::move(name)) {}
  VarOrRVar(const RDom& r, Location where = Location::here())
      : VarOrRVar(r.operator RVar(), where) {}
  const std::string& name() const { return name_; }

private:
  friend Internal::Access;
  std::string name_;
  Location location_;
};

class FuncRef;

class Tuple {
public:
  explicit Tuple(const Expr& only) : parts_{only} {}
  explicit Tuple(std::vector<Expr> parts) : parts_(std::move(parts)) {}
  template <class... Rest>
  Tuple(const Expr& a, const Expr& b, const Rest&... rest) : parts_{a, b, rest...} {}
  Tuple(const FuncRef& call);

  size_t size() const { return parts_.size(); }
  Expr& operator[](size_t index) { return parts_.at(index); }
  Expr operator[](size_t index) const { return parts_.at(index); }
  const std::vector<Expr>& as_vector() const { return parts_; }

private:
  std::vector<Expr> parts_;
};

std::ostream& operator<<(std::ostream& stream, const Tuple& tuple);
std::ostream& operator<<(std::ostream& stream, const RDom& domain);
inline std::ostream& operator<<(std::ostream& stream, const RVar& r) {
  return stream << Expr(r);
}
inline std::ostream& operator<<(std::ostream& stream, const Var& v) {
  return stream << Expr(v);
}

} // namespace Halide
