// Bodies that become functions of their own: the tasks of parallel loops, and kernels.
#include "ir/operations.hpp"
#include "ir/program.hpp"
#include "pipeline/codegen/abi.hpp"
#include "pipeline/codegen/emitter.hpp"

#include <dlfcn.h>
#include <llvm/IR/Module.h>

#include <filesystem>

namespace cw::pipeline {
using namespace llvm;
namespace {

constexpr unsigned kGlobal = static_cast<unsigned>(ir::AddressSpace::Global);
constexpr unsigned kLocal = static_cast<unsigned>(ir::AddressSpace::Local);

std::string corePath() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&corePath), &library);
  return std::filesystem::weakly_canonical(library.dli_fname);
}

Type typeOfScalar(ir::ScalarKind kind) {
  using Halide::Float, Halide::Int, Halide::UInt;
  constexpr std::array kTypes{kBool,     Int(8),    UInt(8),  Int(16),  UInt(16),
                              Int(32),   UInt(32),  Int(64),  UInt(64), Float(16),
                              Float(16), Float(32), Float(64)};
  return kTypes.at(static_cast<std::size_t>(kind));
}

} // namespace

Value* Emitter::spill(Value* a) {
  if (a->getType()->isIntegerTy(1))
    a = builder_.CreateZExt(a, builder_.getInt8Ty());
  Value* slot = local(a->getType());
  builder_.CreateStore(a, slot);
  return slot;
}

Value* Emitter::pack(ArrayRef<Value*> words) {
  Value* packed = local(builder_.getInt64Ty(), std::ssize(words) + 1);
  for (const auto [i, word] : enumerate(words))
    builder_.CreateStore(word, builder_.CreateConstGEP1_64(builder_.getInt64Ty(), packed, i));
  return packed;
}

Emitter::Captures Emitter::capturesOf(const Block& body) {
  Captures found;
  forEachNode(body, [&](const Expr& e) {
    if (e->op == Op::Var && variables_.contains(e->name))
      found.variables.push_back(e->name);
    if ((e->op != Op::Load && e->op != Op::Descriptor) || !buffers_.contains(e->name))
      return;
    if (!is_contained(found.buffers, e->name))
      found.buffers.push_back(e->name);
    if (e->op == Op::Descriptor)
      found.descriptors.push_back(e->name);
  });
  return found;
}

void Emitter::emitParallel(const Statement& s) {
  const Captures captures = capturesOf(s.body);
  Value* closure = local(builder_.getInt64Ty(),
                         std::ssize(captures.variables) + (2 * std::ssize(captures.buffers)) + 1);

  llvm::Type* pointer = builder_.getPtrTy();
  llvm::Type* integer = builder_.getInt32Ty();
  llvm::Function* task =
      llvm::Function::Create(FunctionType::get(integer, {pointer, integer, pointer}, false),
                             GlobalValue::InternalLinkage, s.name, unit_.host);
  Emitter inner(unit_, *task, false);
  inner.isCold_ = isCold_;
  inner.bindIndex(s.name, task->getArg(1));
  std::uint64_t count = 0;
  const auto pass = [&](Value* each) {
    builder_.CreateStore(each, builder_.CreateConstGEP1_64(builder_.getInt64Ty(), closure, count));
    return inner.builder_.CreateLoad(
        each->getType(),
        inner.builder_.CreateConstGEP1_64(builder_.getInt64Ty(), task->getArg(2), count++));
  };
  for (const std::string& name : captures.variables)
    inner.variables_[name] = pass(variables_.at(name));
  for (const std::string& name : captures.buffers)
    inner.buffers_[name].memory = pass(buffers_.at(name).memory);
  for (const std::string& name : captures.descriptors)
    inner.buffers_[name].descriptor = pass(buffers_.at(name).descriptor);
  inner.emitFunctionBody(s.body);
  failIfNonZero(callRuntime("halide_do_par_for", integer,
                            {task, builder_.getInt32(0), value(s.exprs[0]), closure}));
}

llvm::Function* Emitter::emitKernel(const Statement& s, std::vector<Value*>& arguments) {
  const Captures captures = capturesOf(s.body);
  std::vector<llvm::Type*> types;
  for (const std::string& name : captures.variables) {
    arguments.push_back(spill(variables_.at(name)));
    types.push_back(cast<AllocaInst>(arguments.back())->getAllocatedType());
  }
  for (const std::string& name : captures.buffers) {
    arguments.push_back(buffers_.at(name).descriptor);
    types.push_back(builder_.getPtrTy(kGlobal));
  }
  for (const Statement& shared : s.body) {
    if (shared.space != Space::Shared || asInteger(shared.exprs[1]))
      continue;
    arguments.push_back(spill(value((shared.exprs[1] + constant(kLong, 1)) *
                                    constant(kLong, shared.exprs[0]->type.bytes()))));
    types.push_back(builder_.getPtrTy(kLocal));
  }

  std::string name = cat(s.stage, "_", unit_.device.size());
  std::ranges::replace_if(
      name, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; }, '_');
  llvm::Function* kernel =
      llvm::Function::Create(FunctionType::get(builder_.getVoidTy(), types, false),
                             GlobalValue::ExternalLinkage, "k_" + name, unit_.device);
  kernel->addFnAttr(ir::kKernelAttribute);
  Emitter inner(unit_, *kernel, true);
  Argument* next = kernel->arg_begin();
  for (const std::string& each : captures.variables)
    inner.variables_[each] =
        inner.builder_.CreateTruncOrBitCast(next++, variables_.at(each)->getType());
  for (const std::string& each : captures.buffers)
    inner.buffers_[each].memory = next++;
  for (const Statement& shared : s.body) {
    if (shared.space != Space::Shared)
      continue;
    Value*& memory = inner.buffers_[shared.name].memory;
    if (const std::optional<std::int64_t> count = asInteger(shared.exprs[1])) {
      llvm::Type* array =
          ArrayType::get(storedTypeOf(shared.exprs[0]->type), std::max<std::int64_t>(*count, 1));
      auto* variable = new GlobalVariable(unit_.device, array, false, GlobalValue::InternalLinkage,
                                          UndefValue::get(array), "shared", nullptr,
                                          GlobalValue::NotThreadLocal, kLocal);
      variable->setAlignment(Align(16));
      memory = variable;
    } else {
      memory = next++;
    }
  }
  inner.emitFunctionBody(s.body);
  return kernel;
}

GlobalVariable* Emitter::programVariable(Module& host) {
  llvm::Type* pointer = PointerType::getUnqual(host.getContext());
  llvm::Type* type = StructType::get(pointer, pointer, llvm::Type::getInt64Ty(host.getContext()));
  return new GlobalVariable(host, type, false, GlobalValue::InternalLinkage,
                            Constant::getNullValue(type), "program");
}

void Emitter::setProgram(GlobalVariable& variable, std::string_view binary) {
  IRBuilder<> builder(variable.getContext());
  variable.setInitializer(ConstantStruct::getAnon(
      {Constant::getNullValue(builder.getPtrTy()),
       builder.CreateGlobalString(binary, "binary", 0, variable.getParent()),
       builder.getInt64(binary.size())}));
}

std::pair<GlobalVariable*, std::string> Emitter::externalKernel(const Statement& s,
                                                                std::vector<Value*>& arguments) {
  const Function& stage = unit_.graph[s.name];
  const auto [program, name] = stage.external->compile();
  const ir::KernelInfo* kernel = program->findKernel(name);
  const ArrayRef<Expr> given = ArrayRef(s.exprs).drop_front(6);
  // The runtime itself supplies a shader's buffers' sizes and a program's variables, which are
  // last.
  const std::size_t sizes = count_if(kernel->arguments, [](const ir::ArgumentInfo& each) {
    return each.sizeArgument.has_value();
  });
  if (given.size() + sizes + kernel->takesVariables != kernel->arguments.size())
    refuse(stage.location, "'", s.name, "' gives ", given.size(),
           " arguments, with its own buffer last, to ", kernel->signature);
  for (const auto [e, wanted] : zip(given, kernel->arguments)) {
    const bool isBuffer = e->op == Op::Descriptor;
    const Type type = isBuffer ? describedType(e) : e->type;
    const bool hasType = wanted.type.kind == ir::DataType::Kind::Numbers;
    const bool fits =
        isBuffer ? wanted.kind == ir::ArgumentKind::Buffer &&
                       (!hasType || typeOfScalar(wanted.type.scalar) == type)
                 : wanted.kind == ir::ArgumentKind::Value &&
                       static_cast<int>(wanted.size) == type.bytes() &&
                       (!hasType || typeOfScalar(wanted.type.scalar).is_float() == type.is_float());
    if (!fits)
      refuse(stage.location, "'", s.name, "' gives ", isBuffer ? "a buffer of " : "", type, " as '",
             wanted.name, "' to ", kernel->signature);
    arguments.push_back(isBuffer ? value(e) : spill(value(e)));
  }
  GlobalVariable* variable = programVariable(unit_.host);
  setProgram(*variable, asText(ir::serialise(*program)));
  return {variable, name};
}

void Emitter::emitLaunch(const Statement& s) {
  const bool isExternal = s.body.empty();
  std::vector<Value*> arguments;
  if (!isExternal && !unit_.kernels)
    unit_.kernels = programVariable(unit_.host);
  const auto [program, name] =
      isExternal ? externalKernel(s, arguments)
                 : std::pair(unit_.kernels, emitKernel(s, arguments)->getName().str());

  const auto field = [&](llvm::Type* type, int index) {
    return builder_.CreateLoad(type,
                               builder_.CreateStructGEP(program->getValueType(), program, index));
  };
  GlobalVariable* core = unit_.host.getNamedGlobal(kCorePathSymbol);
  core = core ? core : builder_.CreateGlobalString(corePath(), kCorePathSymbol);
  std::vector<Value*> launch{core, program, field(builder_.getPtrTy(), 1),
                             field(builder_.getInt64Ty(), 2), builder_.CreateGlobalString(name)};
  for (const Expr& size : ArrayRef(s.exprs).take_front(6))
    launch.push_back(value(cast(kLong, size)));
  launch.push_back(pack(arguments));
  static_assert(sizeof(LaunchV1) == 12 * 8);
  failIfNonZero(callRuntime("crosswarp_launch_v1", builder_.getInt32Ty(), {pack(launch)}));
}

} // namespace cw::pipeline
