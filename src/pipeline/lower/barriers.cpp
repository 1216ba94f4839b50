// Puts a barrier only before a part of a kernel that conflicts with what has been done since the
// last one. The parts are what stood between the barriers that it is given.
//
//   shared[t] = A; barrier              shared[t] = A
//   shared[t + 32] = B; barrier    →    shared[t + 32] = B; barrier
//   own[0] = shared[t + 1]; barrier     own[0] = shared[t + 1]
#include "pipeline/lower/kernels.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

using Names = std::set<std::string>;

bool overlap(const Names& a, const Names& b) {
  return std::ranges::any_of(a, [&](const std::string& name) { return b.contains(name); });
}

struct Accesses {
  Names read, written;
  Names defined; ///< By one run of a pure definition, whose stores to an element are all alike.

  void add(Accesses other) {
    read.merge(other.read);
    written.merge(other.written);
    defined.merge(other.defined);
  }

  void endDefinitions() {
    written.merge(defined);
    defined.clear();
  }

  [[nodiscard]] bool disturbs(const Accesses& other) const {
    return overlap(written, other.read) || overlap(written, other.written) ||
           overlap(written, other.defined) || overlap(defined, other.read);
  }
};

bool isBarrier(const Statement& s) {
  return s.kind == Kind::Barrier;
}

class Thinner {
public:
  explicit Thinner(const Names& privateBuffers) : private_(privateBuffers) {}

  /// `pending` is what has been done since the last barrier.
  void thin(Block& block, Accesses& pending) const {
    Block out;
    for (Statement& s : block) {
      if (isBarrier(s))
        continue;
      const bool hasParts = any(s.body, isBarrier) || any(s.otherwise, isBarrier);
      // A loop is taken whole too, since one barrier before it may save one in each iteration.
      const Accesses next = hasParts && s.kind != Kind::For ? ownAccesses(s) : allAccesses(s);
      if (pending.disturbs(next) || next.disturbs(pending)) {
        out.push_back({.kind = Kind::Barrier});
        pending = {};
      }
      pending.add(next);
      if (hasParts)
        thinInside(s, pending);
      out.push_back(std::move(s));
    }
    block = std::move(out);
  }

private:
  void thinInside(Statement& s, Accesses& pending) const {
    if (s.kind == Kind::Produce) {
      pending.endDefinitions();
      thin(s.body, pending);
      pending.endDefinitions();
      return;
    }
    Accesses skipped = pending;
    thin(s.body, pending);
    thin(s.otherwise, skipped);
    pending.add(std::move(skipped));
  }

  [[nodiscard]] Accesses ownAccesses(const Statement& s) const {
    Accesses found;
    IdSet seen;
    for (std::size_t i = 0; i < s.exprs.size(); ++i) {
      const Expr& e = s.exprs[i];
      const bool isTarget = s.kind == Kind::Store && i % 2 == 0;
      if (isTarget && !private_.contains(e->name))
        (s.isPure ? found.defined : found.written).insert(e->name);
      visit(isTarget ? e[0] : e, seen, [&](const Expr& node) {
        if (node->op == Op::Load && !private_.contains(node->name))
          found.read.insert(node->name);
      });
    }
    return found;
  }

  [[nodiscard]] Accesses allAccesses(const Statement& s) const {
    Accesses found = ownAccesses(s);
    for (const Block* inner : {&s.body, &s.otherwise})
      for (const Statement& each : *inner)
        found.add(allAccesses(each));
    if (s.kind == Kind::Produce)
      found.endDefinitions();
    return found;
  }

  const Names& private_;
};

} // namespace

void thinBarriers(Block& kernel, const std::set<std::string>& privateBuffers) {
  Accesses pending;
  Thinner(privateBuffers).thin(kernel, pending);
}

} // namespace cw::pipeline
