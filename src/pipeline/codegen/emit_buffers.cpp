// Allocations, and the halide_buffer_t that describes one to the runtime or to an external stage.
#include "pipeline/codegen/emitter.hpp"

#include <llvm/IR/Module.h>

namespace cw::pipeline {
using namespace llvm;
namespace {

constexpr Align kVectorAlignment = Align::Constant<64>();

Value* member(IRBuilder<>& builder, Value* descriptor, std::size_t offset) {
  return builder.CreateConstGEP1_64(builder.getInt8Ty(), descriptor, offset);
}

} // namespace

Value* Emitter::dimensionAddress(Value* descriptor, std::int64_t word) {
  Value* words = builder_.CreateLoad(builder_.getPtrTy(),
                                     member(builder_, descriptor, offsetof(halide_buffer_t, dim)));
  return builder_.CreateConstGEP1_64(builder_.getInt32Ty(), words, word);
}

Value* Emitter::dimensionWord(Value* descriptor, std::int64_t word) {
  return builder_.CreateLoad(builder_.getInt32Ty(), dimensionAddress(descriptor, word));
}

void Emitter::answer(const Statement& s) {
  for (std::int64_t i = 0; i < std::ssize(s.exprs); ++i)
    builder_.CreateStore(value(s.exprs[i]),
                         dimensionAddress(buffers_.at(s.name).descriptor, (i / 3 * 4) + (i % 3)));
}

/// `shape` is (min, extent, stride) for each dimension.
Value* Emitter::describe(Type type, Value* memory, ArrayRef<Value*> shape) {
  constexpr std::size_t kWords = sizeof(halide_buffer_t) / 8;
  const std::size_t dimensions = shape.size() / 3;
  llvm::Type* words = ArrayType::get(builder_.getInt64Ty(), kWords + (2 * dimensions));
  Value* descriptor = local(words);
  builder_.CreateStore(Constant::getNullValue(words), descriptor);
  const auto set = [&](std::size_t offset, Value* part) {
    builder_.CreateStore(part, member(builder_, descriptor, offset));
  };
  set(offsetof(halide_buffer_t, host), memory);
  set(offsetof(halide_buffer_t, type),
      builder_.getInt32(std::bit_cast<std::uint32_t>(halide_type_t(type))));
  set(offsetof(halide_buffer_t, dimensions), builder_.getInt32(dimensions));
  set(offsetof(halide_buffer_t, dim), member(builder_, descriptor, sizeof(halide_buffer_t)));
  for (std::size_t i = 0; i < shape.size(); ++i)
    set(sizeof(halide_buffer_t) + (i / 3 * sizeof(halide_dimension_t)) + (i % 3 * 4), shape[i]);
  return descriptor;
}

Value* Emitter::query(const Expr& e) {
  const bool crops = e[0]->op == Op::Descriptor;
  const Type type = crops ? describedType(e[0]) : e[0]->type;
  Value* memory =
      crops ? buffers_.at(e[0]->name).memory : Constant::getNullValue(builder_.getPtrTy());
  std::vector<Value*> shape;
  Value* dense = builder_.getInt32(1);
  for (std::int64_t d = 0; (2 * d) + 1 < std::ssize(e->args); ++d) {
    Value* first = value(e[(2 * d) + 1]);
    Value* extent = value(e[(2 * d) + 2]);
    Value* stride = crops ? dimensionWord(value(e[0]), (4 * d) + 2) : dense;
    if (crops)
      memory = builder_.CreateGEP(
          storedTypeOf(type), memory,
          builder_.CreateMul(builder_.CreateSub(first, dimensionWord(value(e[0]), 4 * d)), stride));
    shape.insert(shape.end(), {first, extent, stride});
    dense = builder_.CreateMul(dense, extent);
  }
  return describe(type, memory, shape);
}

void Emitter::obtainMemory(const Statement& s, Buffer& buffer, Value* count) {
  const auto complain = [&](int code, const char* problem) {
    report(code, {text(cat(problem, " the storage of '", s.name, "', which is ")), s.exprs[1],
                  text(" elements")});
    return builder_.getInt32(code);
  };
  failUnless(builder_.CreateICmpULE(count, builder_.getInt64(INT32_MAX)), [&] {
    return complain(halide_error_code_buffer_allocation_too_large, "an int32 cannot index");
  });
  if (s.space == Space::Device)
    return;
  Value* bytes = builder_.CreateMul(builder_.CreateAdd(count, builder_.getInt64(1)),
                                    builder_.getInt64(s.exprs[0]->type.bytes()));
  buffer.memory = callRuntime("halide_malloc", builder_.getPtrTy(), {bytes});
  failUnless(builder_.CreateIsNotNull(buffer.memory),
             [&] { return complain(halide_error_code_out_of_memory, "there is no memory for"); });
  builder_.CreateStore(buffer.memory, buffer.memorySlot);
}

void Emitter::allocate(const Statement& s) {
  const Type type = s.exprs[0]->type;
  Buffer buffer{.memory = Constant::getNullValue(builder_.getPtrTy()),
                .isKept = s.space == Space::Kept};
  Value* count = value(s.exprs[1]);
  if (s.space != Space::Stack && s.space != Space::Device)
    buffer.memorySlot = slot(builder_.getPtrTy());
  if (s.space == Space::Stack) {
    AllocaInst* memory = local(storedTypeOf(type), std::max<std::int64_t>(s.exprs[1]->value, 1));
    if (!isKernel_)
      memory->setAlignment(kVectorAlignment);
    buffer.memory = memory;
  } else if (buffer.isKept) {
    Value* room = slot(builder_.getInt64Ty());
    when(builder_.CreateICmpUGE(count, builder_.CreateLoad(builder_.getInt64Ty(), room)), [&] {
      release(buffer);
      obtainMemory(s, buffer, count);
      builder_.CreateStore(builder_.CreateAdd(count, builder_.getInt64(1)), room);
    });
    buffer.memory = builder_.CreateLoad(builder_.getPtrTy(), buffer.memorySlot);
  } else {
    obtainMemory(s, buffer, count);
  }
  const bool isOnDevice = s.space == Space::Device || s.space == Space::Both;
  if (s.number || isOnDevice) {
    std::vector<Value*> shape;
    for (std::size_t i = 2; s.number && i < s.exprs.size(); ++i)
      shape.push_back(value(s.exprs[i]));
    if (!s.number)
      shape = {builder_.getInt32(0), builder_.CreateTrunc(count, builder_.getInt32Ty()),
               builder_.getInt32(1)};
    buffer.descriptor = describe(type, buffer.memory, shape);
  }
  if (isOnDevice)
    builder_.CreateStore(buffer.descriptor, buffer.descriptorSlot = slot(builder_.getPtrTy()));
  buffers_[s.name] = buffer;
  owned_.push_back(buffer);
}

void Emitter::release(const Buffer& buffer) {
  for (const auto& [slot, function] : {std::pair(buffer.descriptorSlot, "crosswarp_release_v1"),
                                       std::pair(buffer.memorySlot, "halide_free")}) {
    if (!slot)
      continue;
    Value* held = builder_.CreateLoad(builder_.getPtrTy(), slot);
    when(builder_.CreateIsNotNull(held),
         [&, function = function] { callRuntime(function, builder_.getVoidTy(), {held}); });
    builder_.CreateStore(Constant::getNullValue(builder_.getPtrTy()), slot);
  }
}

void Emitter::bindArguments(const std::vector<ParameterPtr>& arguments, Value* array) {
  for (const auto& [i, argument] : enumerate(arguments)) {
    const Type type = argument->type;
    Value* given = builder_.CreateLoad(builder_.getPtrTy(),
                                       builder_.CreateConstGEP1_64(builder_.getPtrTy(), array, i));
    if (!argument->isBuffer) {
      Value* stored = builder_.CreateLoad(storedTypeOf(type), given);
      variables_[argument->name] = type.is_bool() ? builder_.CreateIsNotNull(stored) : stored;
      continue;
    }
    const std::size_t dimensions = argument->dimensions.size();
    failIfNonZero(
        callRuntime("crosswarp_check_v1", builder_.getInt32Ty(),
                    {given, builder_.getInt32((type.code() << 8) | type.bits()),
                     builder_.getInt32(dimensions), builder_.CreateGlobalString(argument->label),
                     builder_.getInt32(unit_.graph.answersQueries)}));
    buffers_[argument->name] = {
        builder_.CreateLoad(builder_.getPtrTy(),
                            member(builder_, given, offsetof(halide_buffer_t, host))),
        given};
    Value* device = builder_.CreateLoad(builder_.getInt64Ty(),
                                        member(builder_, given, offsetof(halide_buffer_t, device)));
    variables_[argument->name + ".is_query"] = builder_.CreateAnd(
        builder_.CreateIsNull(buffers_[argument->name].memory), builder_.CreateIsNull(device));
    for (std::size_t d = 0; d < dimensions; ++d) {
      auto word = static_cast<std::int64_t>(4 * d);
      for (const std::string_view part : {"min", "extent", "stride"})
        variables_[shapeOf(argument->name, part, d)->name] = dimensionWord(given, word++);
    }
  }
}

} // namespace cw::pipeline
