// The state of translating one entry point. SPIR-V has no recursion, so each call is expanded in
// place: a resource is then always a kernel argument, and a pointer always knows its layout.
#pragma once

#include "frontend/spirv/binary.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <list>

namespace cw::frontend::spirv {

using Kind = Type::Kind;

/// What an id stands for. A pointer to an image or a sampler has the handle itself as its value.
struct Operand {
  const Type* type = nullptr;
  llvm::Value* value = nullptr;
  const Type* target = nullptr;   ///< Of a pointer, with the layout that it has there.
  llvm::Value* sampler = nullptr; ///< Of a sampled image.
  llvm::Value* room = nullptr;    ///< In a storage block: the bytes from here to its end.
  llvm::Value* inside = nullptr;  ///< If it is false, the pointer must not be used.
  bool isCoherent = false;
  std::vector<Operand> parts; ///< Of a pointer to resources, which are not together in memory.
};

/// A future argument of the kernel, whose signature is known only when its body is complete.
struct Input {
  Parameter parameter;
  ir::ArgumentKind kind;
  llvm::unique_value value;
  llvm::unique_value size; ///< Of a storage block.
};

struct Translation {
  Translation(const Binary& binary, const Options& options, llvm::Module& module,
              llvm::DIBuilder& lines, std::deque<Type>& types)
      : binary(binary), options(options), module(module), lines(lines), types(types),
        b(module.getContext()) {}

  const Binary& binary;
  const Options& options;
  llvm::Module& module;
  llvm::DIBuilder& lines;
  std::deque<Type>& types;
  llvm::IRBuilder<> b;

  bool isKernel = false; ///< OpenCL's execution model.
  llvm::BasicBlock* prologue = nullptr;
  llvm::DISubprogram* scope = nullptr;
  std::unordered_map<Id, Type*> typeIds;
  std::unordered_map<Id, Operand> operands;
  std::map<Id, const Inst*> variables; ///< Each is made when it is first used.
  std::list<Input> inputs;
  std::vector<ir::ConstantInfo> constants;
  std::set<Id> activeFunctions;
  std::uint64_t instructionCount = 0;

  [[noreturn]] void refuse(const std::string& problem) const;
  const Type& type(Id id) const;
  const Operand& operand(Id id);
  llvm::Value* value(Id id);
  const Operand& pointerAt(Id id);
  std::uint64_t constant(Id id);
  /// `fallback` if OpenCL's module computes it only at run time.
  std::uint64_t constantOr(Id id, std::uint64_t fallback);
  void define(const Inst& inst, llvm::Value* result);

  llvm::Type* lower(const Type& type);
  llvm::Value* call(ir::Op op, llvm::ArrayRef<llvm::Value*> arguments = {});
  /// `value` in each component of a vector as wide as `like`.
  llvm::Value* spread(llvm::Value* value, llvm::Type* like);
  llvm::Value* component(llvm::Value* whole, unsigned index);
  llvm::Value* compose(llvm::Type* type, llvm::function_ref<llvm::Value*(unsigned)> part);
  llvm::Value* allocate(const Type& type, const std::string& name = {});
  /// `access`'s result, or zero without running it if `condition` is given and false.
  llvm::Value* guarded(llvm::Value* condition, llvm::function_ref<llvm::Value*()> access);
};

/// Components, columns, elements or members. A scalar has one.
unsigned countOf(llvm::Type* type);

// Each translates the instructions of one family, and returns false for any other.
bool translateType(Translation& t, const Inst& inst);
bool translateConstant(Translation& t, const Inst& inst);
bool translateMemory(Translation& t, const Inst& inst);
bool translateArithmetic(Translation& t, const Inst& inst);
bool translateComposite(Translation& t, const Inst& inst);
bool translateSynchronisation(Translation& t, const Inst& inst);
bool translateSubgroup(Translation& t, const Inst& inst);
bool translateImage(Translation& t, const Inst& inst);
bool translateOpenCl(Translation& t, const Inst& inst);

/// Any instruction but those of control flow.
void translate(Translation& t, const Inst& inst);
Operand expandCall(Translation& t, Id function, std::span<const Operand> arguments);
llvm::Value* glslFunction(Translation& t, const Inst& inst);
llvm::Value* trinaryFunction(Translation& t, const Inst& inst);

/// Marks a function that another module must define.
inline constexpr llvm::StringLiteral kImportedAttribute = "cw-imported";
/// Whether the kernel IR keeps `name` for itself.
inline bool isReserved(llvm::StringRef name) {
  return name.empty() || name.starts_with("cw.") || name.starts_with("llvm.");
}
/// Null for what no other module can name.
const Linkage* linkageOf(Translation& t, Id id);
llvm::GlobalValue::LinkageTypes lower(const Linkage& linkage);
Operand callImported(Translation& t, Id id, std::span<const Operand> arguments);
/// Finishes `body` as the exported function `id`, and leaves it empty.
void exportFunction(Translation& t, Id id, llvm::Function& body);

Operand makeVariable(Translation& t, const Inst& inst);
Operand makeResource(Translation& t, const Inst& inst);
/// The arguments of an OpenCL kernel.
std::vector<Operand> makeArguments(Translation& t, Id function);
llvm::Value* builtIn(Translation& t, spv::BuiltIn which, llvm::Type* type);
Bytes bytesOf(Translation& t, llvm::Value* constant, const Type& type);
/// The same bytes as a constant, which may also hold addresses.
llvm::Constant* contentsOf(Translation& t, llvm::Value* constant, const Type& type);
void store(Translation& t, const Operand& pointer, llvm::Value* value, unsigned alignment = 0);

/// Lets what `inst` becomes be fused, and divide approximately, unless it is `precise`.
void setPrecision(Translation& t, const Inst& inst);
/// A cw.math operation on each component, in its fast form if it has one. Halves become floats.
llvm::Value* maths(Translation& t, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> operands);
llvm::Value* scale(Translation& t, llvm::Value* vector, llvm::Value* scalar);
llvm::Value* dot(Translation& t, llvm::Value* left, llvm::Value* right);
llvm::Value* laneId(Translation& t);
llvm::Value* localIndex(Translation& t);
llvm::Value* groupVolume(Translation& t, ir::Op size = ir::Op::LocalSize);
/// OpenCL C's printf.
llvm::Value* print(Translation& t, llvm::ArrayRef<llvm::Value*> arguments);

/// Gives `body` the inputs as its arguments, and describes them.
ir::KernelInfo makeKernel(Translation& t, llvm::Function& body, std::vector<Parameter>& parameters);
ir::DataType describe(const Type& type);

} // namespace cw::frontend::spirv
