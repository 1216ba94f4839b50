// The steps from Metal to kernel IR. All run on the compile thread.
#pragma once

#include "frontend/clang/driver.hpp"
#include "frontend/frontend.hpp"

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class GlobalVariable;
} // namespace llvm

namespace cw::frontend::metal {

enum class Input : std::uint8_t {
#define CW_INPUT(name, width) name,
#include "frontend/metal/attributes.def"
};

/// Where a parameter of a kernel's function, or a member of one, gets its value.
struct Feed {
  unsigned parameter = 0;
  std::uint64_t offset = 0;
  std::optional<Input> input; ///< If absent, the kernel's next argument.
  ir::DataType type;          ///< Of an input.
  bool isOptional = false;
};

struct Entry {
  llvm::Function* function = nullptr;
  std::vector<Feed> feeds;
};

struct FunctionConstant {
  llvm::GlobalVariable* variable = nullptr;
  ir::ConstantInfo info;
};

/// An input that is declared at program scope.
struct InputVariable {
  llvm::GlobalVariable* variable = nullptr;
  Input input{};
  ir::DataType type;
};

struct Library : Parsed {
  std::vector<Entry> entries; ///< One for each of `kernels`.
  std::vector<FunctionConstant> constants;
  std::vector<InputVariable> inputs;
  std::set<std::string> initialisedLocals; ///< Threadgroup variables that have an initialiser.
  bool fastMath = true;
  bool contracts = true;
};

/// On the variable of a function constant, with its index.
inline constexpr llvm::StringLiteral kConstantAttribute = "metal-constant";
/// Tells whether the function constant that it is given a pointer to has a value.
inline constexpr llvm::StringLiteral kIsDefined = "__cw_is_defined";
/// Stores the variables whose values need code. In a library, every kernel calls it first.
inline constexpr llvm::StringLiteral kInitialise = "metal.initialise";
/// On an argument with `[[function_constant]]`.
inline constexpr llvm::StringLiteral kOptionalAttribute = "metal-optional";

/// Options are -D, -U, -I, -g, -w, -Werror, -std=metalX.Y, -fno-fast-math, -ffast-math, and
/// --instance=KERNEL, which instantiates a template.
Library parse(const Source& source, llvm::LLVMContext& context);
ir::Program lower(Library& library);

/// The variables that are left writable and zero, and the function constants that each lacks.
using Undefined = std::map<std::string, std::set<std::uint32_t>>;

// The passes. Each has a file.
void buildEntry(const Entry& entry, const ir::KernelInfo& info);
void lowerInputVariable(const InputVariable& input);
void lowerBfloats(llvm::Function& function);
void lowerArithmetic(llvm::Function& function, bool fastMath, bool contracts);
Undefined defineConstants(llvm::Module& module, const std::map<std::uint32_t, Bytes>& values);
void settleArguments(llvm::Function& kernel, ir::KernelInfo& info,
                     const std::set<std::string>& values);

} // namespace cw::frontend::metal
