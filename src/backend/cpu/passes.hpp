// The passes that both executors' code goes through. compiler.cpp gives their order.
#pragma once

#include "backend/cpu/abi.hpp"
#include "backend/cpu/compiler.hpp"

#include <memory>

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace cw::ir {
class PassRunner;
} // namespace cw::ir

namespace cw::cpu {

/// LLVM uses AVX2's gathers only with this feature.
inline constexpr std::string_view kFastGather = "+fast-gather";

/// `optimise` is false for quick and literal code generation.
std::unique_ptr<llvm::TargetMachine> createMachine(const Target& target, bool optimise);

enum class CodeForm : std::uint8_t { Object, Assembly };
std::string generateCode(llvm::Module& module, llvm::TargetMachine& machine, CodeForm form);

/// Makes kernel IR the host's, gives it its maths, and takes away every freedom that would let two
/// variants or executors give different results.
void adoptForHost(llvm::Module& module, const llvm::TargetMachine& machine, const Target& target);

bool canMergeGroups(const ir::KernelInfo& kernel, const ir::LaunchFacts& facts);
/// Lets a kernel that is launched in groups of one run in larger ones, and says so in `info` and
/// `facts`.
void mergeGroups(llvm::Function& kernel, ir::KernelInfo& info, ir::LaunchFacts& facts);

/// The dimension along which packs would have the fewest gathers and scatters.
unsigned chooseRowDimension(llvm::Function& kernel, const ir::KernelInfo& info,
                            const ir::LaunchFacts& facts);

/// Exchanges that dimension with the first, in `info` and `facts` too.
void turnGrid(llvm::Function& kernel, unsigned dimension, ir::KernelInfo& info,
              ir::LaunchFacts& facts);

/// Must come before LLVM's instcombine.
void pinMaskedLoads(llvm::Module& module);

void widenMasks(llvm::Module& module, const Target& target);
void joinTernaryLogic(llvm::Module& module, const Target& target);

/// Lets vectors in buffers lie at any address that suits their scalars. generateCode calls it.
void distrustBufferAlignment(llvm::Module& module);

/// Whether the source was compiled with -g. Its debug information is then kept.
bool isBuiltForDebugging(const llvm::Module& module);
void exposeVariables(llvm::Module& module);

/// Gives each function the target's attributes.
void setTargetAttributes(llvm::Module& module, const Target& target);

/// Adds the variant's entry, which reads the argument block and calls `kernel`.
llvm::Function* createEntry(llvm::Function& kernel, const ir::KernelInfo& info);

/// Turns ids, sizes and work-group variables into loads from the Context, and fences and traps into
/// the host's. Records the memory that the variables and the stack need.
void bindToContext(llvm::Function& entry, VariantHeader& header);

/// Turns barriers, sub-group operations and waits into calls of the reference executor.
void addYields(ir::PassRunner& passes, llvm::Function& kernel, const ir::KernelInfo& info);

} // namespace cw::cpu
