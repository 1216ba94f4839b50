// What Clang is told of OpenCL C: the language that Crosswarp offers, and the user's options.
#include "frontend/opencl/extensions.hpp"
#include "frontend/opencl/translate.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>

extern "C" const char kOpenClBaseHeader[];

namespace cw::frontend::opencl {
namespace {

constexpr std::array kLanguage{
    "-x", "cl", "-finclude-default-header", "-fdeclare-opencl-builtins", "-ffp-contract=on",
    "-internal-isystem", "/<crosswarp>", "-D__OPENCL_VERSION__=300", "-D__CROSSWARP__=1",
    "-D__IMAGE_SUPPORT__=1",

    // Built-ins keep their overloads for named spaces beside the generic ones.
    "-D__opencl_c_named_address_space_builtins=1",
    // Code that sees these would use PTX assembly.
    "-U__NVPTX__", "-U__PTX__"};

/// Other implementations only warn of these, so real programs have them.
constexpr std::array kLeniency{"-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
                               "-Wno-error=implicit-int", "-Wno-error=return-mismatch"};

constexpr std::array kPassedOn{"-cl-std=CL1.0",
                               "-cl-std=CL1.1",
                               "-cl-std=CL1.2",
                               "-cl-std=CL2.0",
                               "-cl-std=CL3.0",
                               "-cl-std=CLC++",
                               "-cl-std=CLC++1.0",
                               "-cl-std=CLC++2021",
                               "-cl-uniform-work-group-size",
                               "-cl-single-precision-constant",
                               "-cl-fp32-correctly-rounded-divide-sqrt",
                               "-cl-mad-enable",
                               "-cl-no-signed-zeros",
                               "-cl-unsafe-math-optimizations",
                               "-cl-finite-math-only",
                               "-cl-fast-relaxed-math",
                               "-w",
                               "-Werror"};

/// Each asks for what is always so, or only permits something.
constexpr std::array kNotPassedOn{
    "-cl-denorms-are-zero", "-cl-strict-aliasing", "-cl-opt-disable",
    "-cl-kernel-arg-info",  "-cl-no-subgroup-ifp",
};

bool isAmong(std::string_view option, std::span<const char* const> options) {
  return std::ranges::find(options, option) != options.end();
}

std::vector<std::string> argumentsFor(const std::vector<std::string>& options) {
  std::vector<std::string> arguments{"-cl-ext=-all,+cl_clang_storage_class_specifiers"};
  for (const Extension& extension : kExtensions)
    arguments.front() += fmt::format(",+{}", extension.name);
  for (auto option = options.begin(); option != options.end(); ++option) {
    if (*option == "-D" || *option == "-U" || *option == "-I") {
      arguments.push_back(*option);
      if (++option == options.end())
        throw Error(ErrorKind::InvalidArgument,
                    fmt::format("the option '{}' needs a value", arguments.back()));
      arguments.push_back(*option);
    } else if (option->starts_with("-D") || option->starts_with("-U") ||
               option->starts_with("-I") || isAmong(*option, kPassedOn)) {
      arguments.push_back(*option);
    } else if (*option == "-g") {
      arguments.insert(arguments.end(), {"-debug-info-kind=limited", "-dwarf-version=4"});
    } else if (!isAmong(*option, kNotPassedOn)) {
      throw Error(ErrorKind::InvalidArgument, fmt::format("unknown build option '{}'", *option));
    }
  }
  if (!llvm::is_contained(options, "-Werror") || llvm::is_contained(options, "-w"))
    arguments.insert(arguments.end(), kLeniency.begin(), kLeniency.end());
  return arguments;
}

/// Clang says how far a division of floats may be out, but not a square root.
void statePrecisionOfRoots(const Parsed& parsed) {
  constexpr float kUlps = 3;
  llvm::MDNode* precision = llvm::MDBuilder(parsed.module->getContext()).createFPMath(kUlps);
  for (llvm::Function& function : *parsed.module) {
    if (!function.getName().starts_with("_Z4sqrt") ||
        !function.getReturnType()->getScalarType()->isFloatTy() ||
        !parsed.builtIns.contains(function.getName().str()))
      continue;
    for (llvm::User* user : function.users())
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user))
        call->setMetadata(llvm::LLVMContext::MD_fpmath, precision);
  }
}

} // namespace

Parsed parse(const Source& source, llvm::LLVMContext& context) {
  const trace::Span span(trace::Chain::Compile, "parse", source.name);
  ClangJob job{.mainFile = source.name, .arguments = {kLanguage.begin(), kLanguage.end()}};
  job.files[source.name] = source.text;
  job.files["/<crosswarp>/opencl-c-base.h"] = kOpenClBaseHeader;

  // Headers in memory lie beside the source, so that they are found before any on disk.
  std::filesystem::path folder = std::filesystem::path(source.name).parent_path();
  if (folder.empty())
    folder = ".";
  for (const auto& [name, text] : source.headers)
    job.files.emplace(folder / name, text);
  if (!source.headers.empty())
    job.arguments.insert(job.arguments.end(), {"-I", folder.string()});

  std::ranges::copy(argumentsFor(source.options), std::back_inserter(job.arguments));
  Parsed parsed = runClang(job, context);
  if (!llvm::is_contained(source.options, "-cl-fp32-correctly-rounded-divide-sqrt"))
    statePrecisionOfRoots(parsed);
  if (llvm::is_contained(source.options, "-cl-denorms-are-zero"))
    parsed.module->addModuleFlag(llvm::Module::Min, "cw.flush", 1);
  return parsed;
}

} // namespace cw::frontend::opencl
