// Settles what kind each loop can be where it stands, and then expands the unrolled ones. A loop
// that cannot run as it was marked runs in order, which gives the same result.
#include "pipeline/lower/passes.hpp"

namespace cw::pipeline {
namespace {

constexpr std::int64_t kMostCopies = 16384;
constexpr std::int64_t kMostLanes = 1024;

void legalise(Block& block, bool onGpu, bool inKernel, bool inVector) {
  for (Statement& s : block) {
    if (isGpuLoop(s) && !onGpu)
      refuse("the loop '", s.name, "' is scheduled for a GPU, but the Target has no GPU feature");
    if (s.kind == Kind::For && (isVectorLoop(s) || s.loop == LoopKind::Unrolled)) {
      const std::int64_t limit = isVectorLoop(s) ? kMostLanes : kMostCopies;
      if (asInteger(s.exprs[0]).value_or(limit + 1) > limit)
        refuse("the loop '", s.name, "' can be ", isVectorLoop(s) ? "vectorized" : "unrolled",
               " only if its extent is a constant of at most ", limit, ", but it is ", s.exprs[0],
               "; split or bound it");
    }
    if (isVectorLoop(s) && (inKernel || inVector || any(s.body, [&](const Statement& inner) {
                              return isGpuLoop(inner) ||
                                     (isVectorLoop(inner) && inner.stage == s.stage);
                            })))
      s.loop = LoopKind::Unrolled;
    if (s.loop == LoopKind::Parallel &&
        (inKernel || inVector || any(s.body, isGpuLoop) || any(s.body, isLaunch)))
      s.loop = LoopKind::Serial;
    for (Block* inner : {&s.body, &s.otherwise})
      legalise(*inner, onGpu, inKernel || isGpuLoop(s), inVector || isVectorLoop(s));
  }
}

void expand(Block& body) {
  Block out;
  for (Statement& s : body) {
    expand(s.body);
    expand(s.otherwise);
    if (s.kind != Kind::For || s.loop != LoopKind::Unrolled) {
      out.push_back(std::move(s));
      continue;
    }
    for (int i = 0; i < s.exprs[0]->value; ++i) {
      out.push_back(let(s.name, i));
      out.push_back(branch(boolean(true), s.body)); // Each copy has a scope of its own.
    }
  }
  body = std::move(out);
}

/// Gives each copy of an allocation a name of its own.
void separateAllocations(Block& block, std::map<std::string, int>& uses) {
  // Backwards, so that an allocation finds only its own accesses still under its name.
  for (auto s = block.end(); s != block.begin();) {
    --s;
    separateAllocations(s->body, uses);
    separateAllocations(s->otherwise, uses);
    if (s->kind != Kind::Allocate || --uses[s->name] == 0)
      continue;
    const std::string old = std::exchange(s->name, cat(s->name, "'", uses[s->name]));
    rewriteAll({s, block.end()}, [&](const Expr& e) {
      const bool isUse = (e->op == Op::Load || e->op == Op::Descriptor) && e->name == old;
      return isUse ? make(e->op, e->type, e->args, e->value, s->name) : e;
    });
  }
}

} // namespace

void legaliseLoops(Block& body, bool onGpu) {
  legalise(body, onGpu, false, false);
}

void unrollLoops(Block& body) {
  expand(body);
  std::map<std::string, int> uses;
  forEach(body, [&](const Statement& s) {
    if (s.kind == Kind::Allocate)
      ++uses[s.name];
  });
  separateAllocations(body, uses);
}

} // namespace cw::pipeline
