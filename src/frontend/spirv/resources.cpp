// Variables that the host binds. Each becomes one or more arguments of the kernel.
#include "frontend/spirv/translation.hpp"
#include "ir/kernel_info.hpp"

#include <fmt/format.h>

namespace cw::frontend::spirv {
using namespace spv;
using ir::ArgumentKind;
namespace {

/// Uniforms travel with the launch while they fit this, and then in buffers.
constexpr std::uint64_t kValueBytes = 2048;
constexpr std::size_t kMaxInputs = 400;

bool holdsResources(const Type& type) {
  return type.isOpaque() || type.isBlock ||
         (type.kind == Kind::Array && holdsResources(*type.element)) ||
         llvm::any_of(type.members,
                      [](const Member& member) { return holdsResources(*member.type); });
}

/// An argument cannot be indexed as cheaply as a buffer can.
bool holdsArrays(const Type& type) {
  return type.kind == Kind::Array ||
         llvm::any_of(type.members, [](const Member& member) { return holdsArrays(*member.type); });
}

Input& addInput(Translation& t, Parameter parameter, Parameter::Kind role, ArgumentKind kind,
                llvm::Type* type) {
  if (t.inputs.size() == kMaxInputs)
    t.refuse(fmt::format("a shader may have at most {} resources and uniforms", kMaxInputs));
  parameter.kind = role;
  return t.inputs.emplace_back(std::move(parameter), kind,
                               llvm::unique_value(new llvm::Argument(type)));
}

Input& addBuffer(Translation& t, const Parameter& parameter, Parameter::Kind role) {
  const bool isWritable =
      role == Parameter::Kind::StorageBlock || role == Parameter::Kind::Counters;
  const auto space = isWritable ? ir::AddressSpace::Global : ir::AddressSpace::Constant;
  return addInput(t, parameter, role, ArgumentKind::Buffer,
                  t.b.getPtrTy(static_cast<unsigned>(space)));
}

llvm::Value* addData(Translation& t, const Parameter& parameter, Parameter::Kind role) {
  const Type& type = *parameter.type;
  std::uint64_t used = type.size;
  for (const Input& input : t.inputs)
    used += input.kind == ArgumentKind::Value ? input.parameter.type->size : 0;
  if (used > kValueBytes || (role == Parameter::Kind::Uniform && holdsArrays(type)))
    return addBuffer(t, parameter, role).value.get();
  if (type.kind >= Kind::Vector)
    return addInput(t, parameter, role, ArgumentKind::Value, t.b.getPtrTy()).value.get();
  // Only a scalar that is an argument by itself is folded when it repeats.
  llvm::Type* scalar = type.kind == Kind::Bool ? t.b.getInt8Ty() : t.lower(type);
  llvm::Value* given = addInput(t, parameter, role, ArgumentKind::Value, scalar).value.get();
  llvm::Value* copy = t.allocate(type);
  store(t, {.value = copy, .target = &type},
        type.kind == Kind::Bool ? t.b.CreateIsNotNull(given) : given);
  return copy;
}

void addOpaque(Translation& t, const Parameter& parameter, Operand& made) {
  llvm::Type* handle = t.b.getInt64Ty();
  if (parameter.type->kind != Kind::Sampler)
    made.value =
        addInput(t, parameter, Parameter::Kind::Image, ArgumentKind::Image, handle).value.get();
  if (parameter.type->kind != Kind::Image)
    (made.value ? made.sampler : made.value) =
        addInput(t, parameter, Parameter::Kind::Sampler, ArgumentKind::Sampler, handle).value.get();
}

/// Advances the binding and the location of `next` past the resources that it adds.
Operand add(Translation& t, Parameter& next, const Type& type, StorageClass storage) {
  using enum Parameter::Kind;
  Operand made{.target = &type};
  next.type = &type;
  if (type.isOpaque()) {
    addOpaque(t, next, made);
    ++next.binding;
  } else if (storage == StorageClassPushConstant || !holdsResources(type)) {
    made.value = addData(t, next, storage == StorageClassPushConstant ? PushConstants : Uniform);
  } else if (type.isBlock) {
    const bool isStorage = type.isStorage || storage == StorageClassStorageBuffer;
    Input& input = addBuffer(t, next, isStorage ? StorageBlock : UniformBlock);
    if (isStorage)
      input.size.reset(new llvm::Argument(t.b.getInt64Ty()));
    made.value = input.value.get();
    made.room = input.size.get();
    ++next.binding;
  } else {
    if (type.count == 0)
      t.refuse(fmt::format("the array of resources '{}' must have a size", next.variable));
    const std::string path = next.subscripts;
    for (unsigned index = 0; type.kind == Kind::Array && index < type.count; ++index) {
      next.subscripts = fmt::format("{}[{}]", path, index);
      made.parts.push_back(add(t, next, *type.element, storage));
    }
    for (const Member& member : type.members) {
      next.subscripts = path + '.' + member.name;
      made.parts.push_back(add(t, next, *member.type, storage));
    }
    return made;
  }
  if (next.location)
    *next.location += locationCount(type);
  return made;
}

llvm::Value* addCounter(Translation& t, Parameter parameter, const Type& type,
                        std::uint32_t offset) {
  const auto shares = [&](const Input& input) {
    return input.parameter.kind == Parameter::Kind::Counters &&
           input.parameter.binding == parameter.binding;
  };
  const auto found = std::ranges::find_if(t.inputs, shares);
  Type& all =
      t.types.emplace_back(found == t.inputs.end() ? Type{.kind = Kind::Struct, .alignment = 4}
                                                   : *found->parameter.type);
  all.members.push_back({std::exchange(parameter.variable, ""), &type, offset});
  std::ranges::sort(all.members, {}, &Member::offset);
  all.size = std::max(all.size, offset + type.size);
  Input& input =
      found == t.inputs.end() ? addBuffer(t, parameter, Parameter::Kind::Counters) : *found;
  input.parameter.type = &all;
  return t.b.CreateInBoundsPtrAdd(input.value.get(), t.b.getInt64(offset));
}

} // namespace

std::vector<Operand> makeArguments(Translation& t, Id function) {
  std::vector<Operand> arguments;
  for (const Inst& inst : t.binary.function(function)) {
    if (inst.op != OpFunctionParameter)
      continue;
    const Type& type = t.type(inst[0]);
    const bool isPointer = type.kind == Kind::Pointer;
    ArgumentKind kind = ArgumentKind::Value;
    if (type.isOpaque())
      kind = type.kind == Kind::Sampler ? ArgumentKind::Sampler : ArgumentKind::Image;
    else if (isPointer && type.storage != StorageClassFunction)
      kind = type.storage == StorageClassWorkgroup ? ArgumentKind::Local : ArgumentKind::Buffer;
    const std::string name = t.binary.nameOf(inst[1]);
    const Parameter parameter{.variable =
                                  name.empty() ? fmt::format("arg{}", arguments.size()) : name,
                              .type = isPointer ? type.element : &type};
    arguments.push_back(
        {&type, addInput(t, parameter, Parameter::Kind::Argument, kind, t.lower(type)).value.get(),
         isPointer ? type.element : nullptr});
  }
  return arguments;
}

Operand makeResource(Translation& t, const Inst& inst) {
  const Id id = inst[1];
  const auto storage = static_cast<StorageClass>(inst[2]);
  const Type& type = *t.type(inst[0]).element;
  Parameter parameter{.variable = t.binary.nameOf(id),
                      .set = t.binary.decoration(id, DecorationDescriptorSet).value_or(0),
                      .binding = t.binary.decoration(id, DecorationBinding).value_or(0),
                      .location = t.binary.decoration(id, DecorationLocation)};
  if (inst.size() > 3)
    parameter.initial = bytesOf(t, t.value(inst[3]), type);
  Operand made{.target = &type};
  if (storage == StorageClassAtomicCounter)
    made.value =
        addCounter(t, parameter, type, t.binary.decoration(id, DecorationOffset).value_or(0));
  else if (llvm::is_contained({StorageClassUniformConstant, StorageClassUniform,
                               StorageClassStorageBuffer, StorageClassPushConstant},
                              storage))
    made = add(t, parameter, type, storage);
  else
    t.refuse(fmt::format("a compute shader cannot have the variable '{}'", parameter.variable));
  made.type = &t.type(inst[0]);
  made.isCoherent = t.binary.isCoherent(id);
  return made;
}

} // namespace cw::frontend::spirv
