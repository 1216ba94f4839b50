// Lowered statements to LLVM IR: a host function, a task of a parallel loop, or a kernel.
#pragma once

#include "pipeline/lower/graph.hpp"
#include "pipeline/statement.hpp"

#include <llvm/IR/IRBuilder.h>

namespace cw::pipeline {

/// What the functions of one pipeline share.
struct Unit {
  const Graph& graph;
  llvm::Module& host;
  llvm::Module& device;
  bool hasGather = false;                      ///< The processor's own is worth using.
  std::map<std::string, llvm::MDNode*> scopes; ///< Of each buffer; no two overlap.
  llvm::GlobalVariable* kernels = nullptr;     ///< See Emitter::programVariable.
};

class Emitter {
public:
  /// The host's functions take the user's context first, and return an error code.
  Emitter(Unit& unit, llvm::Function& function, bool isKernel);

  /// Binds each of the pipeline's arguments from an array of pointers.
  void bindArguments(const std::vector<ParameterPtr>& arguments, llvm::Value* array);
  void emitFunctionBody(const Block& block);

  /// The host's record of a program binary: {where it is loaded, its bytes, their count}.
  static llvm::GlobalVariable* programVariable(llvm::Module& host);
  static void setProgram(llvm::GlobalVariable& variable, std::string_view binary);

private:
  using Value = llvm::Value;

  struct Buffer {
    Value* memory = nullptr;
    Value* descriptor = nullptr;
    Value* memorySlot = nullptr; ///< Where a failure finds what to free.
    Value* descriptorSlot = nullptr;
    bool isKept = false;
  };

  /// What a body uses from outside.
  struct Captures {
    std::vector<std::string> variables;
    std::vector<std::string> buffers;
    std::vector<std::string> descriptors;
  };

  // emit_arithmetic.cpp
  llvm::Type* typeOf(Type type);
  Value* value(const Expr& e);
  Value* operation(const Expr& e);
  Value* arithmetic(const Expr& e, Value* a, Value* b);
  Value* divide(const Expr& e, Value* a, Value* b);
  Value* convert(Value* a, Type from, Type to);
  Value* math(const Expr& e, llvm::ArrayRef<Value*> operands);
  Value* reduce(const Expr& e, Value* lanes);
  Value* callExternal(const Expr& e, llvm::ArrayRef<Value*> operands);
  Value* widened(Value* a, unsigned lanes);
  Value* concatenate(llvm::ArrayRef<Value*> parts);
  static unsigned lanesOf(const Value* a);

  // emit_memory.cpp
  llvm::Type* storedTypeOf(Type type);
  Value* offset(const Expr& index);
  Value* address(const Expr& access, const Expr& index);
  std::pair<Value*, Value*> laneAddresses(const Expr& access);
  Value* load(const Expr& access);
  Value* loadStrided(const Expr& access, std::int64_t stride, unsigned lanes);
  Value* gather(const Expr& access);
  void store(const Statement& s);
  void storeAtomically(const Expr& access, const Expr& update);
  llvm::Instruction* tagged(const Expr& access, llvm::Instruction* instruction);

  // emit_buffers.cpp
  void allocate(const Statement& s);
  void obtainMemory(const Statement& s, Buffer& buffer, Value* count);
  void answer(const Statement& s);
  Value* trace(const Expr& e, llvm::ArrayRef<Value*> operands);
  void release(const Buffer& buffer);
  Value* describe(Type type, Value* memory, llvm::ArrayRef<Value*> shape);
  Value* query(const Expr& e);
  Value* dimensionAddress(Value* descriptor, std::int64_t word);
  Value* dimensionWord(Value* descriptor, std::int64_t word);

  // emit_statement.cpp
  void emit(const Block& block);
  void emit(const Statement& s);
  void emitIf(const Statement& s);
  void emitFor(const Statement& s);
  void emitLocked(const Statement& s);
  void when(Value* condition, const std::function<void()>& body,
            const std::function<void()>& otherwise = {});
  void loop(Value* first, Value* end, const std::function<void(Value*)>& body);
  void bindIndex(const std::string& name, Value* index);
  void report(int code, llvm::ArrayRef<Expr> parts);
  void failUnless(Value* condition, const std::function<Value*()>& code);
  void failIfNonZero(Value* code);
  Value* effect(const Expr& e);
  Value* callRuntime(const char* name, llvm::Type* result, std::vector<Value*> arguments);
  /// A local that starts as zero.
  Value* slot(llvm::Type* type);
  llvm::AllocaInst* local(llvm::Type* type, std::int64_t count = 1);

  // emit_outlined.cpp
  Captures capturesOf(const Block& body);
  void emitParallel(const Statement& s);
  void emitLaunch(const Statement& s);
  llvm::Function* emitKernel(const Statement& s, std::vector<Value*>& arguments);
  /// Its program, and its name there.
  std::pair<llvm::GlobalVariable*, std::string> externalKernel(const Statement& s,
                                                               std::vector<Value*>& arguments);
  Value* spill(Value* a);
  /// An array with 64 bits for each.
  Value* pack(llvm::ArrayRef<Value*> words);

  Unit& unit_;
  llvm::Function& function_;
  bool isKernel_;
  llvm::IRBuilder<> builder_;
  llvm::PHINode* failure_ = nullptr;

  std::unordered_map<std::string, Value*> variables_;
  std::unordered_map<std::string, Value*> indices_; ///< Loop variables, in 64 bits.
  std::map<std::string, Buffer> buffers_;
  std::vector<Buffer> owned_;
  IdMap<Value*> values_; ///< Within one statement.
  Value* mask_ = nullptr;
  bool isCold_ = false; ///< Small code matters more than fast code.
};

/// The name of the vector form of a maths operation, which defineVectorMaths gives a body.
inline constexpr llvm::StringLiteral kVectorPrefix = "vector.";
void defineVectorMaths(llvm::Module& module);

} // namespace cw::pipeline
