// Gathers the constant variables in one image, which the host copies into a buffer.
//
//   load @table      →      load (launch value Constants + the table's offset)
#include "backend/spirv/memory.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <cstring>

namespace cw::spirv {
using namespace llvm;
namespace {

class Image {
public:
  explicit Image(Job& job) : job_(job), layout_(job.kernel.getDataLayout()) {}

  std::uint64_t offsetOf(GlobalVariable& variable) {
    if (const auto known = offsets_.find(&variable); known != offsets_.end())
      return known->second;
    if (!variable.isConstant() || !variable.hasInitializer())
      refuse(job_.kernel.front().front(), "the writable variable '" + variable.getName() + "'");
    Bytes& bytes = job_.shader.constants;
    const std::uint64_t offset = alignTo(bytes.size(), variable.getPointerAlignment(layout_));
    bytes.resize(offset +
                 std::max<std::uint64_t>(layout_.getTypeAllocSize(variable.getValueType()), 1));
    offsets_[&variable] = offset;
    write(*variable.getInitializer(), offset);
    return offset;
  }

private:
  void write(Constant& constant, std::uint64_t offset) {
    Type* type = constant.getType();
    if (constant.isNullValue() || isa<UndefValue>(constant))
      return;
    if (const auto* data = dyn_cast<ConstantDataSequential>(&constant)) {
      copy(asBytes(data->getRawDataValues()), &job_.shader.constants[offset]);
    } else if (auto* structure = dyn_cast<StructType>(type)) {
      for (const auto& [index, start] :
           enumerate(layout_.getStructLayout(structure)->getMemberOffsets()))
        write(*constant.getAggregateElement(index), offset + start);
    } else if (type->isArrayTy() || type->isVectorTy()) {
      for (unsigned index = 0; Constant* element = constant.getAggregateElement(index); ++index)
        write(*element, offset + (index * layout_.getTypeAllocSize(element->getType())));
    } else {
      const APInt bits = bitsOf(constant, offset);
      std::memcpy(&job_.shader.constants[offset], bits.getRawData(),
                  layout_.getTypeStoreSize(type));
    }
  }

  APInt bitsOf(Constant& scalar, std::uint64_t offset) {
    if (const auto* number = dyn_cast<ConstantFP>(&scalar))
      return number->getValue().bitcastToAPInt();
    APInt sum(64, 0);
    Value* base = &scalar;
    while (auto* expression = dyn_cast<ConstantExpr>(base)) {
      if (auto* gep = dyn_cast<GEPOperator>(expression))
        gep->accumulateConstantOffset(layout_, sum);
      else if (!expression->isCast())
        break;
      base = expression->getOperand(0);
    }
    if (const auto* number = dyn_cast<ConstantInt>(base))
      return number->getValue().zext(std::max(64U, number->getBitWidth())) + sum.getZExtValue();
    if (isa<ConstantPointerNull>(base))
      return sum;
    if (!isa<GlobalVariable>(base))
      refuse(job_.kernel.front().front(), "a constant that holds the address of a function");
    job_.shader.relocations.push_back(offset);
    return sum + offsetOf(cast<GlobalVariable>(*base));
  }

  Job& job_;
  const DataLayout& layout_;
  DenseMap<const GlobalVariable*, std::uint64_t> offsets_;
};

} // namespace

void placeConstants(Job& job) {
  Image image(job);
  Builder builder(&job.kernel.front().front());
  const auto isInCode = [](const Use& use) { return isa<Instruction>(use.getUser()); };
  for (GlobalVariable& variable : job.kernel.getParent()->globals()) {
    if (none_of(variable.uses(), isInCode))
      continue;
    Value* address = builder.CreateAdd(createLaunchValue(builder, LaunchValue::Constants),
                                       builder.getInt64(image.offsetOf(variable)));
    variable.replaceUsesWithIf(builder.CreateIntToPtr(address, variable.getType()), isInCode);
  }
}

} // namespace cw::spirv
