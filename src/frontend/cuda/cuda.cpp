#include "frontend/cuda/cuda.hpp"

#include "frontend/cuda/translate.hpp"
#include "frontend/finish.hpp"
#include "ir/compile_thread.hpp"
#include "ir/isolated.hpp"
#include "ir/specialise.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::cuda {
namespace {

using SharedProgram = std::shared_ptr<const ir::Program>;

std::pair<ir::Program, std::string> translateDevice(const std::string& file,
                                                    const Options& options) {
  llvm::LLVMContext context;
  Parsed parsed = parseDevice(file, std::nullopt, options, context);
  const auto kind = options.relocatable ? ir::ProgramKind::Object : ir::ProgramKind::Executable;
  const trace::Span span(trace::Chain::Compile, "lower", file);
  lower(parsed, kind, options);
  return {finish(*parsed.module, std::move(parsed.kernels), kind), parsed.warnings};
}

SharedProgram linkAndComplete(const std::vector<SharedProgram>& objects) {
  const SharedProgram library = link(objects, ir::ProgramKind::Library);
  std::vector<ir::KernelInfo> kernels; // Several files may have instantiated one template.
  llvm::StringSet<> seen;
  for (const ir::KernelInfo& kernel : library->kernels)
    if (seen.insert(kernel.name).second)
      kernels.push_back(kernel);
  const trace::Span span(trace::Chain::Compile, "lower");
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = ir::loadProgram(context, *library);
  complete(*module, kernels);
  return std::make_shared<ir::Program>(
      finish(*module, std::move(kernels), ir::ProgramKind::Executable));
}

} // namespace

std::filesystem::path toolkit() {
  Dl_info core{};
  ::dladdr(reinterpret_cast<const void*>(&holdsNvidiaHeaders), &core);
  return std::filesystem::weakly_canonical(core.dli_fname).parent_path() / "crosswarp" / "cuda";
}

bool holdsNvidiaHeaders(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(folder / "crt" / "host_config.h", ignored);
}

Parsed parse(const Source& source, llvm::LLVMContext& context) {
  Options options;
  std::string text = source.text;
  for (llvm::StringRef option : source.options) {
    const bool isValue = !options.arguments.empty() && options.arguments.back().size() == 2 &&
                         options.arguments.back().front() == '-';
    if (option.consume_front("--instance="))
      text += fmt::format("\n__device__ void __cw_instantiate() {{ (void)&{}; }}\n", option.str());
    else if (option == "-g")
      options.debug = true;
    else if (isValue || option.starts_with("-D") || option.starts_with("-U") ||
             option.starts_with("-I") || option.starts_with("-std="))
      options.arguments.push_back(option.str());
    else
      throw Error(ErrorKind::InvalidArgument,
                  fmt::format("unknown build option '{}'", option.str()));
  }
  return parseDevice(source.name, text, options, context);
}

std::string compileDevice(const std::string& file, const Options& options, ir::Program& program) {
  std::string warnings;
  std::tie(program, warnings) = ir::Isolated<translateDevice>::run(file, file, options);
  return warnings;
}

std::string compileHost(const std::string& file, const Options& options,
                        std::span<const std::string> hostArguments, const ir::Program* device) {
  const Bytes binary = device ? ir::serialise(*device) : Bytes();
  const std::uint64_t size = binary.size();
  std::string embedded(asText(std::as_bytes(std::span(&size, 1))));
  embedded += asText(binary);
  std::string warnings;
  ir::runOnCompileThread([&] { warnings = runHostPass(file, options, hostArguments, embedded); });
  return warnings;
}

SharedProgram linkDevice(std::span<const SharedProgram> objects) {
  return ir::Isolated<linkAndComplete>::runOnce("<link>", {objects.begin(), objects.end()});
}

std::optional<std::string> attributeOf(const ir::KernelInfo& kernel, std::string_view name) {
  const std::string all = ' ' + kernel.attributes;
  const std::size_t found = all.find(fmt::format(" {}(", name));
  if (found == std::string::npos)
    return std::nullopt;
  const std::size_t first = found + name.size() + 2;
  return all.substr(first, all.find(')', first) - first);
}

} // namespace cw::frontend::cuda
