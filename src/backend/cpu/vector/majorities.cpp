// The bitwise majority of three words takes four operations, but only three if another majority has
// two of the same operands, as when a window slides over a sequence. Any spelling of it is found.
//
//   %m = or(and(%a, %b), and(%c, xor(%a, %b)))    →    %m = xor(%b, and(xor(%a, %b), xor(%b, %c)))
//
// Leaves: the shared xors, and the old operations, for CSE and DCE.
#include "backend/cpu/vector/passes.hpp"

#include <llvm/IR/IRBuilder.h>

#include <array>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

/// Truth tables, with a bit for each of the eight cases.
constexpr std::array<std::uint8_t, 3> kInputs{0xf0, 0xcc, 0xaa};
constexpr std::uint8_t kMajority = 0xe8;
constexpr unsigned kDeepestSpelling = 3;

/// The table of `value` over `inputs`, to which it adds those that it meets.
std::uint8_t tableOf(Value* value, SmallVectorImpl<Value*>& inputs, unsigned depth = 0) {
  const auto* logic = dyn_cast<BinaryOperator>(value);
  if (logic && logic->isBitwiseLogicOp() && depth < kDeepestSpelling &&
      (depth == 0 || logic->hasOneUse())) {
    const std::uint8_t left = tableOf(logic->getOperand(0), inputs, depth + 1);
    const std::uint8_t right = tableOf(logic->getOperand(1), inputs, depth + 1);
    return logic->getOpcode() == Instruction::And  ? left & right
           : logic->getOpcode() == Instruction::Or ? left | right
                                                   : left ^ right;
  }
  const std::size_t index = find(inputs, value) - inputs.begin();
  if (index == inputs.size())
    inputs.push_back(value);
  return index < kInputs.size() ? kInputs[index] : 0;
}

struct Majority {
  Instruction* result;
  std::array<Value*, 3> inputs;
};

void shareWithin(BasicBlock& block) {
  SmallVector<Majority> majorities;
  DenseMap<std::pair<Value*, Value*>, unsigned> usersOfPair;
  for (Instruction& instruction : block) {
    SmallVector<Value*> inputs;
    if (!instruction.isBitwiseLogicOp() || tableOf(&instruction, inputs) != kMajority ||
        inputs.size() != 3)
      continue;
    majorities.push_back({&instruction, {inputs[0], inputs[1], inputs[2]}});
    for (unsigned i = 0; i < 3; ++i)
      ++usersOfPair[std::minmax(inputs[i], inputs[(i + 1) % 3])];
  }
  // The last comes first, as it may be an input only of those that are done.
  for (const auto& [result, inputs] : reverse(majorities)) {
    const auto sharedPairs = [&](Value* middle) {
      return count_if(inputs, [&](Value* other) {
        return other != middle && usersOfPair.lookup(std::minmax(middle, other)) > 1;
      });
    };
    const auto* middle = std::ranges::max_element(inputs, {}, sharedPairs);
    if (sharedPairs(*middle) == 0)
      continue;
    const std::size_t index = middle - inputs.begin();
    IRBuilder<> builder(result);
    Value* first = builder.CreateXor(*middle, inputs[(index + 1) % 3]);
    Value* second = builder.CreateXor(*middle, inputs[(index + 2) % 3]);
    result->replaceAllUsesWith(builder.CreateXor(*middle, builder.CreateAnd(first, second)));
  }
}

} // namespace

void shareMajorities(Function& kernel) {
  for (BasicBlock& block : kernel)
    shareWithin(block);
}

} // namespace cw::cpu::vector
