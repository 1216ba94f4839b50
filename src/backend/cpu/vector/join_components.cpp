// Puts back together the vector operations that a front end has taken apart, as it does for
// built-in functions. Only then can a kernel's own vectors be costed, and kept.
//
//   %a = fshl (extract %v, 0), ..
//   %b = fshl (extract %v, 1), ..            →      %r = fshl <2 x i32> %v, ..
//   %r = insert (insert poison, %a, 0), %b, 1
#include "backend/cpu/vector/elementwise.hpp"
#include "backend/cpu/vector/passes.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

namespace cw::cpu::vector {
using namespace llvm;
using namespace PatternMatch;
namespace {

constexpr unsigned kDeepest = 64;

/// Empty unless `last` ends a run of insertions that sets every component.
Parts componentsOf(InsertElementInst& last) {
  Parts components(cast<FixedVectorType>(last.getType())->getNumElements());
  Value* rest = &last;
  Value* component = nullptr;
  for (std::uint64_t index = 0;
       match(rest, m_InsertElt(m_Value(rest), m_Value(component), m_ConstantInt(index)));)
    if (index < components.size() && !components[index])
      components[index] = component;
  return is_contained(components, nullptr) ? Parts() : components;
}

class Joiner {
public:
  explicit Joiner(Instruction& before) : builder_(&before) {}

  /// Null if the components are not all made in one way, from vectors and common values.
  Value* join(const Parts& components, unsigned depth = 0) {
    const auto [known, isNew] = joined_.try_emplace(components);
    if (isNew && depth < kDeepest)
      known->second = make(components, depth + 1);
    return known->second;
  }

private:
  Value* make(const Parts& components, unsigned depth) {
    if (all_equal(components))
      return builder_.CreateVectorSplat(components.size(), components.front());
    if (all_of(components, IsaPred<Constant>))
      return ConstantVector::get(to_vector(map_range(components, CastTo<Constant>)));
    if (Value* whole = select(components))
      return whole;
    if (!areAlike(components))
      return nullptr;
    Parts operands;
    for (const Use& operand : cast<Instruction>(components.front())->operands()) {
      const unsigned index = operand.getOperandNo();
      operands.push_back(isKeptOperand(*cast<Instruction>(operand.getUser()), index)
                             ? operand.get()
                             : join(operandsAt(components, index), depth));
      if (!operands.back())
        return nullptr;
    }
    return createWider(builder_, components, components.size(), operands);
  }

  /// The components as a shuffle, if they were all taken from one vector.
  Value* select(const Parts& components) {
    Value* whole = nullptr;
    SmallVector<int> mask;
    for (Value* component : components) {
      Value* source = nullptr;
      std::uint64_t index = 0;
      if (!match(component, m_ExtractElt(m_Value(source), m_ConstantInt(index))) ||
          (whole && source != whole) ||
          index >= cast<FixedVectorType>(source->getType())->getNumElements())
        return nullptr;
      whole = source;
      mask.push_back(static_cast<int>(index));
    }
    return builder_.CreateShuffleVector(whole, mask);
  }

  IRBuilder<> builder_;
  std::map<Parts, Value*> joined_;
};

} // namespace

void joinComponents(Function& kernel) {
  for (Instruction& instruction : instructions(kernel)) {
    auto* last = dyn_cast<InsertElementInst>(&instruction);
    if (!last || (last->hasOneUse() && isa<InsertElementInst>(last->user_back())))
      continue;
    if (const Parts components = componentsOf(*last); !components.empty())
      if (Value* whole = Joiner(*last).join(components))
        last->replaceAllUsesWith(whole);
  }
}

} // namespace cw::cpu::vector
