// A shader's signature: its resources by set and binding, its push constants and uniforms, and then
// the sizes of the storage blocks that need them.
#include "frontend/spirv/translation.hpp"
#include "ir/image_format.hpp"
#include "ir/kernel_info.hpp"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

#include <bit>

namespace cw::frontend::spirv {
using ir::DataType;
namespace {

/// The elements of a padded array are named one by one, up to this many.
constexpr unsigned kMaxNamedElements = 256;

ir::ScalarKind scalarKindOf(const Type& type) {
  using enum ir::ScalarKind;
  if (type.kind == Kind::Float)
    return type.size == 2 ? F16 : type.size == 4 ? F32 : F64;
  return static_cast<ir::ScalarKind>(static_cast<int>(type.isSigned ? I8 : U8) +
                                     (2 * std::countr_zero(type.size)));
}

/// The array that is all of a block, if there is one.
const Type* onlyArrayOf(const Type& block) {
  const bool isOne = block.members.size() == 1 && block.members[0].offset == 0;
  return isOne && block.members[0].type->kind == Kind::Array ? block.members[0].type : nullptr;
}

DataType elementsOf(const Type& block) {
  const Type* array = onlyArrayOf(block);
  while (array && array->element->kind == Kind::Array)
    array = array->element;
  DataType described = describe(array ? *array->element : block);
  if (array)
    described.size = array->stride;
  else if (!block.members.empty() && block.members.back().type->count == 0)
    described.size = 0;
  return described;
}

/// WGSL's compilers wrap a uniform in a block that its author never sees.
DataType describeUnwrapped(const Type& type) {
  const bool wraps = type.isBlock && type.members.size() == 1 && type.members[0].offset == 0 &&
                     type.members[0].type->size == type.size &&
                     (type.members[0].name == "0" || type.members[0].name == "inner");
  return describe(wraps ? *type.members[0].type : type);
}

/// From the one that suits messages best.
std::vector<std::string> namesOf(const Parameter& parameter) {
  const Type& type = *parameter.type;
  if (parameter.kind == Parameter::Kind::Argument)
    return {parameter.variable};
  const bool isStorage = parameter.kind == Parameter::Kind::StorageBlock;
  std::vector<std::string> names{parameter.variable};
  if (isStorage && type.members.size() == 1)
    names.push_back(type.members[0].name);
  if (parameter.kind != Parameter::Kind::Uniform)
    names.push_back(type.name);
  if ((isStorage || parameter.kind == Parameter::Kind::Counters) && !type.members.empty())
    names.push_back(type.members[0].name);
  std::erase_if(names, [](const std::string& name) { return name.empty() || name == "0"; });
  const bool isCombined = parameter.kind == Parameter::Kind::Sampler && type.kind != Kind::Sampler;
  for (std::string& name : names)
    name += parameter.subscripts;
  if (parameter.kind == Parameter::Kind::PushConstants)
    names.emplace_back("push");
  else if (parameter.kind == Parameter::Kind::Uniform && names.empty())
    names.push_back(fmt::format("location{}", parameter.location.value_or(0)));
  else if (parameter.kind != Parameter::Kind::Uniform)
    names.push_back((parameter.set == 0 ? "" : fmt::format("set{}_", parameter.set)) +
                    fmt::format("binding{}", parameter.binding));
  for (std::string& name : names)
    name += isCombined ? ".sampler" : "";
  return names;
}

Bytes defaultSampler(const Type& image) {
  ir::Sampler sampler{.normalised = image.shape != Type::Shape::Rectangle};
  if (!image.element || image.element->kind == Kind::Float)
    sampler.magnify = sampler.minify = ir::Filter::Linear;
  std::ranges::fill(sampler.addressing, ir::Addressing::Edge);
  const ir::Handle handle = sampler.handle();
  return copyOf(std::as_bytes(std::span(&handle, 1)));
}

ir::ArgumentInfo describe(const Input& input, const ir::KernelInfo& kernel) {
  const Parameter& parameter = input.parameter;
  const Type& type = *parameter.type;
  ir::ArgumentInfo info{
      .typeName = nameOf(type), .kind = input.kind, .aliases = namesOf(parameter)};
  const auto free = std::ranges::find_if(info.aliases, [&](const std::string& name) {
    return std::ranges::count(kernel.arguments, name, &ir::ArgumentInfo::name) == 0;
  });
  info.name =
      free == info.aliases.end() ? fmt::format("argument{}", kernel.arguments.size()) : *free;
  std::erase(info.aliases, info.name);
  if (parameter.kind < Parameter::Kind::PushConstants)
    info.binding = parameter.binding;
  info.initial = parameter.initial;
  if (input.kind == ir::ArgumentKind::Sampler) {
    info.typeName = "sampler";
    info.initial = parameter.kind == Parameter::Kind::Sampler ? defaultSampler(type) : Bytes();
  } else if (input.kind != ir::ArgumentKind::Image) {
    info.type = parameter.kind == Parameter::Kind::StorageBlock ? elementsOf(type)
                                                                : describeUnwrapped(type);
  }
  const bool points =
      input.kind == ir::ArgumentKind::Buffer || input.kind == ir::ArgumentKind::Local;
  if (points && parameter.kind == Parameter::Kind::Argument) {
    info.typeName += '*';
    info.type = {.size = type.size, .alignment = type.alignment}; // Compilers only guess at it.
  }
  if (points)
    info.space = static_cast<ir::AddressSpace>(input.value->getType()->getPointerAddressSpace());
  if (const Type* array = onlyArrayOf(type);
      array && parameter.kind == Parameter::Kind::StorageBlock)
    info.typeName = nameOf(*array);
  if (input.kind == ir::ArgumentKind::Value && type.kind == Kind::Bool) {
    info.type = {DataType::Kind::Numbers, ir::ScalarKind::Bool, 1, 1};
    info.initial.resize(std::min<std::size_t>(info.initial.size(), 1));
  }
  return info;
}

auto placeOf(const Input& input) {
  const Parameter& parameter = input.parameter;
  return parameter.kind < Parameter::Kind::PushConstants
             ? std::tuple(0, parameter.set, parameter.binding)
             : std::tuple(static_cast<int>(parameter.kind), 0U, 0U);
}

} // namespace

DataType describe(const Type& type) {
  DataType described{.size = type.size, .alignment = type.alignment};
  if (type.kind == Kind::Struct) {
    described.kind = DataType::Kind::Struct;
    for (const Member& member : type.members)
      described.fields.push_back({member.name, member.offset, describe(*member.type)});
  } else if (type.hasElements()) {
    const DataType element = describe(*type.element);
    if (element.kind == DataType::Kind::Numbers &&
        type.stride == element.count * type.scalar().size) {
      described.kind = element.kind;
      described.scalar = element.scalar;
      described.count = type.count * element.count;
    } else if (type.count <= kMaxNamedElements) {
      described.kind = DataType::Kind::Struct;
      for (unsigned index = 0; index < std::max(type.count, 1U); ++index)
        described.fields.push_back({std::to_string(index), index * type.stride, element});
    }
  } else if (type.kind != Kind::Void && !type.isOpaque()) {
    described.kind = type.kind == Kind::Pointer ? DataType::Kind::Pointer : DataType::Kind::Numbers;
    described.scalar = scalarKindOf(type);
  }
  return described;
}

ir::KernelInfo makeKernel(Translation& t, llvm::Function& body,
                          std::vector<Parameter>& parameters) {
  t.inputs.sort([](const Input& a, const Input& b) { return placeOf(a) < placeOf(b); });
  ir::KernelInfo info{.name = body.getName().str(), .constants = t.constants};
  std::vector<llvm::Value*> values;
  std::vector<std::string> declarations;
  for (const Input& input : t.inputs) {
    const ir::ArgumentInfo& described = info.arguments.emplace_back(describe(input, info));
    declarations.push_back(described.typeName + ' ' + described.name);
    values.push_back(input.value.get());
    parameters.push_back(input.parameter);
  }
  info.signature = fmt::format("{}({})", info.name, fmt::join(declarations, ", "));
  for (const auto [index, input] : llvm::enumerate(t.inputs)) {
    if (!input.size || input.size->use_empty())
      continue;
    info.arguments[index].sizeArgument = values.size();
    values.push_back(input.size.get());
    info.arguments.push_back({.name = "size of " + info.arguments[index].name,
                              .typeName = "uint64_t",
                              .type = {DataType::Kind::Numbers, ir::ScalarKind::U64, 1, 8, 8}});
  }

  std::vector<llvm::Type*> types(values.size());
  std::ranges::transform(values, types.begin(), &llvm::Value::getType);
  auto* kernel = llvm::Function::Create(llvm::FunctionType::get(t.b.getVoidTy(), types, false),
                                        llvm::Function::ExternalLinkage, "", t.module);
  kernel->takeName(&body);
  kernel->setSubprogram(t.scope);
  kernel->addFnAttr(ir::kKernelAttribute);
  kernel->addFnAttr(llvm::Attribute::Convergent);
  kernel->addFnAttr(llvm::Attribute::NoUnwind);
  kernel->splice(kernel->end(), &body);
  body.eraseFromParent();
  for (llvm::Argument& argument : kernel->args()) {
    const ir::ArgumentInfo& described = info.arguments[argument.getArgNo()];
    values[argument.getArgNo()]->replaceAllUsesWith(&argument);
    if (described.kind != ir::ArgumentKind::Value || !argument.getType()->isPointerTy())
      continue;
    argument.addAttr(llvm::Attribute::getWithByValType(
        t.b.getContext(), llvm::ArrayType::get(t.b.getInt8Ty(), described.type.size)));
    argument.addAttr(
        llvm::Attribute::getWithAlignment(t.b.getContext(), llvm::Align(described.type.alignment)));
  }
  return info;
}

} // namespace cw::frontend::spirv
