// The steps from a library to an executable program.
#include "ir/specialise.hpp"

#include "frontend/clang/normalise.hpp"
#include "frontend/metal/metal.hpp"
#include "frontend/metal/translate.hpp"
#include "ir/contract.hpp"
#include "ir/isolated.hpp"
#include "ir/pass_runner.hpp"
#include "support/digest.hpp"
#include "support/disk_cache.hpp"
#include "support/source_texts.hpp"
#include "support/trace.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::metal {
using namespace llvm;
namespace {

// Nothing here moves or merges an access to memory that threads share. Vulkan has no recursion, so
// tail calls become loops.
constexpr StringLiteral kInline =
    "globaldce,cgscc(devirt<4>(inline<only-mandatory>,function(sroa<preserve-cfg>,instsimplify,"
    "simplifycfg<no-speculate-blocks>,tailcallelim))),"
    "function(sroa<preserve-cfg>,instsimplify,adce),globaldce";

/// Metal's atomics have no scope but that of their memory.
void scopeAtomics(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (instruction.isAtomic() && !isa<FenceInst>(instruction)) {
      const Value* place = instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0);
      const bool isLocal = place->getType()->getPointerAddressSpace() ==
                           static_cast<unsigned>(ir::AddressSpace::Local);
      setAtomicSyncScopeID(&instruction, function.getContext().getOrInsertSyncScopeID(
                                             isLocal ? "workgroup" : "device"));
    }
}

ir::Program complete(Module& module, std::vector<ir::KernelInfo> kernels,
                     const Specialisation& specialisation) {
  ir::PassRunner passes(module, module.getName());
  Undefined undefined;
  passes.run("constants", [&] {
    undefined = defineConstants(module, specialisation.constants);
    for (Function& function : module)
      if (!function.isDeclaration())
        function.addFnAttr(Attribute::AlwaysInline);
  });
  passes.runLlvm("inline", kInline);

  std::set<std::uint32_t> missing;
  for (const auto& [name, indices] : undefined)
    if (GlobalVariable* variable = module.getNamedGlobal(name)) {
      variable->setConstant(true);
      missing.insert(indices.begin(), indices.end());
    }
  passes.run("spaces-and-types", [&] {
    for (Function& function : module)
      if (!function.isDeclaration()) {
        function.removeFnAttr(Attribute::AlwaysInline);
        inferAddressSpaces(function);
        scopeAtomics(function);
        lowerBfloats(function);
      }
  });
  passes.runLlvm("tidy", "function(instsimplify,simplifycfg<no-speculate-blocks>,dce)");
  passes.run("arguments", [&] {
    for (ir::KernelInfo& kernel : kernels) {
      settleArguments(*module.getFunction(kernel.name), kernel, specialisation.values);
      std::erase_if(kernel.constants, [&](const ir::ConstantInfo& constant) {
        return !missing.contains(constant.id);
      });
    }
  });
  passes.runLlvm("promote", "function(dce,sroa<preserve-cfg>),globaldce");
  return ir::makeProgram(module, std::move(kernels), ir::ProgramKind::Executable);
}

ir::Program completeOne(const Bytes& bitcode, const ir::KernelInfo& kernel,
                        const Specialisation& specialisation) {
  LLVMContext context;
  const ir::Program library{.bitcode = bitcode};
  return complete(*ir::extractKernel(context, library, kernel), {kernel}, specialisation);
}

ir::Program completeAll(const ir::Program& library) {
  LLVMContext context;
  return complete(*ir::loadProgram(context, library), library.kernels, {});
}

template <class Make>
std::shared_ptr<const ir::Program> throughCache(const ir::Program& library, const std::string& key,
                                                const Make& make) {
  auto program = std::make_shared<ir::Program>();
  if (const std::optional<Bytes> entry = diskCache().get(key)) {
    *program = ir::deserialise(*entry);
  } else {
    *program = make();
    diskCache().put(key, ir::serialise(*program));
  }
  if (const std::optional<SourceText> source = rememberedSource(library.digest))
    rememberSource(program->digest, source->name, source->text);
  return program;
}

} // namespace

std::shared_ptr<const ir::Program> specialise(const ir::Program& library,
                                              const ir::KernelInfo& kernel,
                                              const Specialisation& specialisation) {
  const trace::Span span(trace::Chain::Compile, "function", kernel.name);
  // Bindings and types are not in the bitcode.
  const std::string key = digest({"metal", library.digest, asText(pack(kernel, specialisation))});
  return throughCache(library, key, [&] {
    return ir::Isolated<completeOne>::run(kernel.name, library.bitcode, kernel, specialisation);
  });
}

std::shared_ptr<const ir::Program> specialiseAll(const ir::Program& library) {
  return throughCache(library, digest({"metal", asText(ir::serialise(library))}),
                      [&] { return ir::Isolated<completeAll>::run("<library>", library); });
}

std::vector<std::uint64_t> numbersOfAttribute(const ir::KernelInfo& kernel, std::string_view name) {
  std::vector<std::uint64_t> numbers;
  for (StringRef attribute : split(kernel.attributes, ' '))
    if (attribute.consume_front(name) && attribute.consume_front("("))
      for (const StringRef number : split(attribute.drop_back(), ','))
        to_integer(number, numbers.emplace_back());
  return numbers;
}

} // namespace cw::frontend::metal
