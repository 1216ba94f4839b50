#pragma once

#include "ir/program.hpp"
#include "runtime/buffer.hpp"

#include <memory>
#include <span>
#include <vector>

namespace cw::runtime {

class VariantSet;

/// Kernel IR that some devices have accepted. Kernels are compiled one at a time, on first use.
/// Copies share what has been compiled, and any thread may use them.
class Program {
public:
  /// `code` is an Executable. Throws ErrorKind::Unsupported if one of `devices` cannot run one of
  /// its kernels, naming a device that can.
  Program(std::shared_ptr<const ir::Program> code, std::span<Device* const> devices);
  Program(std::shared_ptr<const ir::Program> code, Device& device);

  /// Refuses a kernel only when it is launched, as CUDA does.
  static Program unchecked(std::shared_ptr<const ir::Program> code, Device& device);

  [[nodiscard]] const std::shared_ptr<const ir::Program>& code() const;
  [[nodiscard]] bool isBuiltFor(const Device& device) const;

  /// `kernel` is one of code()'s, and the program is built for `device`.
  [[nodiscard]] std::shared_ptr<VariantSet> variants(const ir::KernelInfo& kernel,
                                                     const Device& device) const;

  /// The block of program-scope variables on `device`, which is initialised when it is first asked
  /// for, or null if there are none. code()->variables says where each is.
  [[nodiscard]] Buffer variables(Device& device) const;

private:
  struct State;
  std::shared_ptr<State> state_;
};

} // namespace cw::runtime
