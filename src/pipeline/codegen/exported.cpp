#include "pipeline/codegen/exported.hpp"

#include "pipeline/codegen/abi.hpp"
#include "pipeline/simplify.hpp"
#include "support/error.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

extern "C" const unsigned char kPipelineRuntimeBytes[];
extern "C" const unsigned kPipelineRuntimeSize;

namespace cw::pipeline {
using namespace llvm;
namespace {

Constant* global(Module& module, Constant* value, bool isConstant = true) {
  auto* variable =
      new GlobalVariable(module, value->getType(), isConstant, GlobalValue::PrivateLinkage, value);
  variable->setAlignment(Align(64));
  return variable;
}

Constant* bytesOf(Module& module, const void* data, std::size_t size) {
  return global(
      module, ConstantDataArray::getString(module.getContext(),
                                           StringRef(static_cast<const char*>(data), size), true));
}

Constant* typeWord(IRBuilder<>& builder, halide_type_t type) {
  return builder.getInt32(std::bit_cast<std::uint32_t>(type));
}

/// A copy of a buffer that a definition names.
Constant* embed(Module& module, const halide_buffer_t& buffer) {
  IRBuilder<> builder(module.getContext());
  Constant* none = builder.getInt64(0);
  Constant* host = ConstantExpr::getGetElementPtr(
      builder.getInt8Ty(), bytesOf(module, buffer.begin(), buffer.size_in_bytes()),
      builder.getInt64(buffer.host - buffer.begin()));
  return global(module,
                ConstantStruct::getAnon(
                    {none, none, host, builder.getInt64(halide_buffer_flag_host_dirty),
                     typeWord(builder, buffer.type), builder.getInt32(buffer.dimensions),
                     bytesOf(module, buffer.dim, buffer.dimensions * sizeof *buffer.dim), none}),
                false);
}

/// The output that this buffer is for, or null.
const Function* outputOf(const Graph& graph, const ParameterPtr& argument) {
  for (const std::string& name : graph.outputs)
    if (is_contained(graph[name].outputs, argument))
      return &graph[name];
  return nullptr;
}

/// The address of a halide_scalar_value_t, or null unless `e` is a constant.
Constant* scalarOf(Module& module, const Expr& e, Type type) {
  const Expr value = e ? simplify(cast(type, e)) : e;
  if (!value || value->op != Op::Const)
    return Constant::getNullValue(PointerType::getUnqual(module.getContext()));
  const std::uint64_t bits = bitsOf(value);
  return bytesOf(module, &bits, sizeof bits);
}

/// A halide_filter_argument_t. An output's estimates are those of its function, if it has none.
Constant* describe(Module& module, const Parameter& argument, const Function* output) {
  IRBuilder<> builder(module.getContext());
  Constant* none = Constant::getNullValue(builder.getPtrTy());
  std::vector<Constant*> estimates;
  for (const auto [d, own] : enumerate(argument.dimensions)) {
    const bool inherits = output && !own.extentEstimate;
    for (const Expr& e : {inherits ? output->dimensions[d].minEstimate : own.minEstimate,
                          inherits ? output->dimensions[d].extentEstimate : own.extentEstimate})
      estimates.push_back(scalarOf(module, e, kLong));
  }
  const Type type = argument.type;
  const bool isNumber = !argument.isBuffer && !type.is_handle();
  return ConstantStruct::getAnon(
      {bytesOf(module, argument.label.data(), argument.label.size()),
       builder.getInt32(argument.isBuffer + (output != nullptr)),
       builder.getInt32(argument.dimensions.size()), typeWord(builder, type),
       isNumber ? bytesOf(module, &argument.scalar, sizeof argument.scalar) : none,
       scalarOf(module, argument.least, type), scalarOf(module, argument.most, type),
       scalarOf(module, argument.estimate, type),
       estimates.empty()
           ? none
           : global(module, ConstantArray::get(ArrayType::get(builder.getPtrTy(), estimates.size()),
                                               estimates))});
}

/// "a::b::f" is the C function a__b__f, which the header gives its name in C++.
std::string symbolOf(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; }, '_');
  return name;
}

std::string cTypeOf(Type type) {
  if (type.is_float())
    return type.bits() == 16 ? "_Float16" : type.bits() == 32 ? "float" : "double";
  return type.is_handle() ? "void*" : type.is_bool() ? "bool" : cat(type, "_t");
}

/// Its bits of crosswarp_has_v1.
int instructionsOf(const cpu::Target& processor) {
  int needed = 0;
  for (const auto [bit, name] : enumerate(kInstructionSets))
    needed |= is_contained(split(processor.features, ','), cat("+", name)) ? 1 << bit : 0;
  return needed;
}

/// Passes the call on to the first preferred variant that the processor can run.
void dispatch(IRBuilder<>& builder, llvm::Function& byArray, const AheadOfTime& options) {
  Module& module = *byArray.getParent();
  for (const auto [i, variant] : enumerate(options.preferred)) {
    BasicBlock* taken = BasicBlock::Create(module.getContext(), "", &byArray);
    BasicBlock* next = BasicBlock::Create(module.getContext(), "", &byArray);
    Value* has = builder.CreateCall(
        module.getOrInsertFunction("crosswarp_has_v1", builder.getInt32Ty(), builder.getInt32Ty()),
        {builder.getInt32(instructionsOf(variant.processor))});
    builder.CreateCondBr(builder.CreateIsNotNull(has), taken, next);
    builder.SetInsertPoint(taken);
    builder.CreateRet(builder.CreateCall(
        module.getOrInsertFunction(variantName(options, i) + "_argv", byArray.getFunctionType()),
        {byArray.getArg(0)}));
    builder.SetInsertPoint(next);
  }
}

void link(Module& module, StringRef bitcode, const std::function<void(Module&)>& prepare) {
  auto part = parseBitcodeFile(MemoryBufferRef(bitcode, "part"), module.getContext());
  if (!part)
    internalError(toString(part.takeError()));
  prepare(**part);
  if (Linker::linkModules(module, std::move(*part)))
    internalError("cannot link the parts of a pipeline");
}

} // namespace

std::string variantName(const AheadOfTime& options, std::size_t index) {
  return cat(symbolOf(options.function), "_variant", index);
}

void linkVariant(Module& module, const std::string& bitcode, const std::string& name) {
  // What is private to the variant cannot be taken for another's, which has other instructions.
  link(module, bitcode, [&](Module& variant) {
    for (GlobalValue& each : variant.global_values())
      if (!each.isDeclaration() && each.getName() != name + "_argv")
        each.setLinkage(GlobalValue::InternalLinkage);
  });
  module.getFunction(name + "_argv")->setLinkage(GlobalValue::InternalLinkage);
}

void exportPipeline(llvm::Function& entry, const Request& request, const AheadOfTime& options) {
  Module& module = *entry.getParent();
  entry.setLinkage(GlobalValue::InternalLinkage);
  if (GlobalVariable* core = module.getNamedGlobal(kCorePathSymbol))
    core->setLinkage(GlobalValue::WeakAnyLinkage);
  IRBuilder<> builder(module.getContext());
  llvm::Type* pointer = builder.getPtrTy();
  const auto begin = [&](const char* suffix, llvm::Type* result, ArrayRef<llvm::Type*> types) {
    const std::string name = symbolOf(options.function) + suffix;
    auto* function = llvm::Function::Create(FunctionType::get(result, types, false),
                                            GlobalValue::ExternalLinkage, name, module);
    if (function->getName() != name)
      refuse("a pipeline cannot be named '", name, "', since it calls a function of that name");
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
    return function;
  };
  const auto textOf = [&](const std::string& words) {
    return bytesOf(module, words.data(), words.size());
  };

  std::vector<llvm::Type*> types;
  std::vector<Constant*> described;
  llvm::Function* byArray = begin("_argv", builder.getInt32Ty(), {pointer});
  Value* all = builder.CreateAlloca(pointer, builder.getInt32(request.arguments.size()));
  dispatch(builder, *byArray, options);
  Value* context = Constant::getNullValue(pointer);
  if (options.takesContext) {
    context = builder.CreateLoad(pointer, builder.CreateLoad(pointer, byArray->getArg(0)));
    types.push_back(pointer);
    described.push_back(describe(module, *Parameter::create("__user_context", kHandle), nullptr));
  }
  for (const auto [i, argument] : enumerate(request.arguments)) {
    Value* given =
        argument->isConstant
            ? static_cast<Value*>(embed(module, *argument->buffer))
            : builder.CreateLoad(
                  pointer, builder.CreateConstGEP1_64(pointer, byArray->getArg(0), types.size()));
    builder.CreateStore(given, builder.CreateConstGEP1_64(pointer, all, i));
    if (argument->isConstant)
      continue;
    const Type type = argument->type;
    if (argument->isBuffer || type.is_handle())
      types.push_back(pointer);
    else if (type.is_float())
      types.push_back(type.bits() == 16   ? builder.getHalfTy()
                      : type.bits() == 32 ? builder.getFloatTy()
                                          : builder.getDoubleTy());
    else
      types.push_back(builder.getIntNTy(type.bytes() * 8));
    described.push_back(describe(module, *argument, outputOf(request.graph, argument)));
  }
  builder.CreateRet(builder.CreateCall(&entry, {context, all}));

  llvm::Function* direct = begin("", builder.getInt32Ty(), types);
  Value* array = builder.CreateAlloca(pointer, builder.getInt32(types.size()));
  Argument* next = direct->arg_begin();
  const auto pass = [&](bool isBuffer) {
    Value* given = next;
    if (!isBuffer)
      builder.CreateStore(next, given = builder.CreateAlloca(next->getType()));
    builder.CreateStore(given, builder.CreateConstGEP1_64(pointer, array, next++->getArgNo()));
  };
  if (options.takesContext)
    pass(false);
  for (const ParameterPtr& argument : request.arguments)
    if (!argument->isConstant)
      pass(argument->isBuffer);
  builder.CreateRet(builder.CreateCall(byArray, {array}));

  begin("_metadata", pointer, {});
  Constant* list =
      ConstantArray::get(ArrayType::get(described[0]->getType(), described.size()), described);
  builder.CreateRet(global(
      module, ConstantStruct::getAnon({builder.getInt32(1), builder.getInt32(described.size()),
                                       global(module, list), textOf(options.target),
                                       textOf(options.function)})));
}

void linkRuntime(Module& module) {
  const StringRef bitcode(reinterpret_cast<const char*>(kPipelineRuntimeBytes),
                          kPipelineRuntimeSize);
  link(module, bitcode,
       [&](Module& runtime) { runtime.setTargetTriple(module.getTargetTriple()); });
}

std::string headerFor(const Request* request, const AheadOfTime& options) {
  const std::string symbol = symbolOf(options.function);
  std::string out =
      cat("#ifndef CROSSWARP_PIPELINE_", symbol, "\n#define CROSSWARP_PIPELINE_", symbol,
          "\n\n#include <stdbool.h>\n#include <stdint.h>\n\n"
          "#if __has_include(\"HalideRuntime.h\")\n#include \"HalideRuntime.h\"\n#endif\n\n"
          "struct halide_buffer_t;\nstruct halide_filter_metadata_t;\n\n");
  if (!request)
    return out + "#endif\n";
  std::vector<std::string> parameters(options.takesContext, "const void* user_context");
  for (const ParameterPtr& argument : request->arguments)
    if (const std::string name = symbolOf(argument->label); !argument->isConstant)
      parameters.push_back(argument->isBuffer ? cat("struct halide_buffer_t* _", name, "_buffer")
                                              : cat(cTypeOf(argument->type), " _", name));
  const std::size_t colons = options.function.rfind("::");
  const bool isNested = colons != std::string::npos;
  const auto declare = [&](const char* result, const char* suffix, const std::string& list) {
    return cat(result, " ", options.function.substr(isNested ? colons + 2 : 0), suffix, "(", list,
               ")", isNested ? cat(" asm(\"", symbol, suffix, "\")") : "", ";\n");
  };
  return cat(out, "#ifdef __cplusplus\n",
             isNested ? "namespace " + options.function.substr(0, colons) : "extern \"C\"",
             " {\n#endif\n\n", declare("int", "", join(parameters)),
             declare("int", "_argv", "void** arguments"),
             declare("const struct halide_filter_metadata_t*", "_metadata", "void"),
             "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

} // namespace cw::pipeline
