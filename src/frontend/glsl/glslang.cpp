// For OpenGL, glslang parses with no target, which gives exactly GLSL's rules: SPIR-V's would
// demand a location for each uniform and a layout for each block.
#include "frontend/glsl/glslang.hpp"

#include "ir/compile_thread.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>
#include <glslang/MachineIndependent/localintermediate.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <glslang/SPIRV/spirv.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace cw::frontend::glsl {
using llvm::StringRef;
namespace {

constexpr int kMaxInvocations = kMaxGroupSize[0];
constexpr int kLaterVersion = 450;
constexpr std::size_t kMaxIncludeDepth = 200;

TBuiltInResource limits() {
  TBuiltInResource all = *GetDefaultResources();
  all.maxComputeWorkGroupCountX = kMaxGroupCount[0];
  all.maxComputeWorkGroupCountY = kMaxGroupCount[1];
  all.maxComputeWorkGroupCountZ = kMaxGroupCount[2];
  all.maxComputeWorkGroupSizeX = kMaxGroupSize[0];
  all.maxComputeWorkGroupSizeY = kMaxGroupSize[1];
  all.maxComputeWorkGroupSizeZ = kMaxGroupSize[2];
  all.maxImageUnits = all.maxCombinedTextureImageUnits = all.maxAtomicCounterBindings =
      kMaxBindings;
  all.maxComputeImageUniforms = all.maxCombinedImageUniforms = all.maxComputeTextureImageUnits =
      all.maxComputeAtomicCounterBuffers = all.maxCombinedAtomicCounterBuffers = kMaxResources;
  all.maxComputeUniformComponents = all.maxComputeAtomicCounters = all.maxCombinedAtomicCounters =
      kMaxComponents;
  all.maxAtomicCounterBufferSize = 4 * kMaxComponents;
  return all;
}

class Includer : public glslang::TShader::Includer {
public:
  explicit Includer(const Job& job) : job_(job) {}

  IncludeResult* includeSystem(const char* name, const char* from, std::size_t depth) override {
    std::optional<Unit> found =
        job_.include && depth < kMaxIncludeDepth ? job_.include(name, from) : std::nullopt;
    if (!found)
      return nullptr;
    const Unit& unit = units_.emplace_back(std::move(*found));
    return &results_.emplace_back(unit.name, unit.text.data(), unit.text.size(), nullptr);
  }
  void releaseInclude(IncludeResult* /*result*/) override {}

private:
  const Job& job_;
  std::deque<Unit> units_;
  std::deque<IncludeResult> results_;
};

class BlockSettler : public glslang::TIntermTraverser {
public:
  void visitSymbol(glslang::TIntermSymbol* symbol) override {
    glslang::TQualifier& qualifier = symbol->getWritableType().getQualifier();
    if (symbol->getBasicType() != glslang::EbtBlock || !qualifier.isUniformOrBuffer())
      return;
    if (qualifier.layoutPacking == glslang::ElpShared ||
        qualifier.layoutPacking == glslang::ElpPacked)
      qualifier.layoutPacking =
          qualifier.storage == glslang::EvqBuffer ? glslang::ElpStd430 : glslang::ElpStd140;
    markBooleans(symbol->getType());
  }

private:
  static void markBooleans(const glslang::TType& type) {
    for (const glslang::TTypeLoc& member : *type.getStruct()) {
      const glslang::TString& name = member.type->getFieldName();
      if (member.type->isStruct())
        markBooleans(*member.type);
      else if (member.type->getBasicType() == glslang::EbtBool && !name.ends_with(spirv::kBoolMark))
        member.type->setFieldName(name + spirv::kBoolMark);
    }
  }
};

/// glslang declares the functions of many extensions only from GLSL 4.50, and has compute shaders
/// only from 4.20.
bool needsLaterVersion(const Job& job, StringRef text) {
  const llvm::Regex old(text.contains("GL_ARB_compute_shader")
                            ? "#[ \t]*version[ \t]+(1[45]|33|4[0-4])0"
                            : "#[ \t]*version[ \t]+4[34]0");
  return job.stage == Stage::Compute && text.contains("extension") && old.match(text);
}

/// Extensions that glslang knows only by another name, or only as part of a later version.
std::string withKnownExtensions(StringRef text) {
  std::string renamed(withoutByteOrderMark(text));
  for (const auto& [given, known] :
       {std::pair<StringRef, StringRef>{"GL_NV_shader_atomic_float", "GL_EXT_shader_atomic_float"},
        {"GL_ARB_arrays_of_arrays", "GL_ARB_compute_shader"}})
    for (std::size_t at = 0; (at = renamed.find(given, at)) != std::string::npos;)
      renamed.replace(at, given.size(), known);
  return renamed;
}

std::string tidy(StringRef log) {
  static const llvm::Regex kPlaced("^(ERROR|WARNING): (.*:[0-9]+): ('' : +)?(.*)$");
  std::string tidied;
  for (StringRef line : llvm::split(log, '\n')) {
    line = line.trim();
    if (line.empty() || line.contains("compilation terminated") ||
        line.ends_with("No code generated."))
      continue;
    if (llvm::SmallVector<StringRef> parts; kPlaced.match(line, &parts))
      tidied += (parts[2] + ": " + parts[1].lower() + ": " + parts[4] + "\n").str();
    else
      tidied += (line.consume_front("ERROR: ") ? "error: " : "") + line.str() + '\n';
  }
  return tidied;
}

/// GLSL leaves % undefined for negative numbers. Drivers and constant folding give C's result.
void useRemainders(spirv::Words& words) {
  for (std::size_t at = 5; at < words.size(); at += words[at] >> spv::WordCountShift)
    if ((words[at] & spv::OpCodeMask) == spv::OpSMod)
      words[at] += spv::OpSRem - spv::OpSMod;
}

void generate(const Job& job, glslang::TIntermediate& tree, Result& result) {
  if (job.stage == Stage::Compute && !tree.isLocalSizeSet() && !tree.isLocalSizeSpecialized() &&
      job.rules == Rules::OpenGl) {
    result.log += "error: a compute shader must state its local_size\n";
    return;
  }
  if (job.rules == Rules::OpenGl) {
    glslang::SpvVersion target;
    target.spv = glslang::EShTargetSpv_1_3;
    tree.setSpv(target);
    BlockSettler settler;
    tree.getTreeRoot()->traverse(&settler);
  }
  tree.setSourceFile(job.units.front().name.c_str());
  spv::SpvBuildLogger logger;
  glslang::SpvOptions options{.generateDebugInfo = true};
  glslang::GlslangToSpv(tree, result.words, &logger, &options);
  useRemainders(result.words);
  const std::string messages = logger.getAllMessages();
  result.succeeded = !StringRef(messages).contains("Missing functionality") &&
                     !StringRef(messages).contains("error:");
  result.log += result.succeeded ? "" : "error: " + messages;
}

/// glslang limits each dimension, but not their product.
bool checkGroupSize(const Unit& unit, const glslang::TIntermediate& tree, std::string& log) {
  const std::uint64_t invocations =
      std::uint64_t{tree.getLocalSize(0)} * tree.getLocalSize(1) * tree.getLocalSize(2);
  if (invocations > kMaxInvocations)
    log += fmt::format("{}: error: the local_size is {} invocations, and at most {} are allowed\n",
                       unit.name, invocations, kMaxInvocations);
  return invocations <= kMaxInvocations;
}

Result run(const Job& job) {
  static const TBuiltInResource kLimits = (glslang::InitializeProcess(), limits());
  const auto stage = static_cast<EShLanguage>(job.stage);
  const bool isVulkan = job.rules == Rules::Vulkan;
  const auto messages = static_cast<EShMessages>((job.rules == Rules::OpenGl ? 0 : EShMsgSpvRules) |
                                                 (isVulkan ? EShMsgVulkanRules : 0));
  Result result;
  std::deque<glslang::TShader> shaders;
  glslang::TProgram program;
  for (const Unit& unit : job.units) {
    glslang::TShader& shader = shaders.emplace_back(stage);
    const std::string text = withKnownExtensions(unit.text);
    const char* start = text.data();
    const char* name = unit.name.c_str();
    const auto length = static_cast<int>(text.size());
    shader.setStringsWithLengthsAndNames(&start, &length, &name, 1);
    shader.setPreamble(job.preamble.c_str());
    shader.setOverrideVersion(needsLaterVersion(job, text) ? kLaterVersion : 0);
    if (job.rules != Rules::OpenGl) {
      const glslang::EShClient client =
          isVulkan ? glslang::EShClientVulkan : glslang::EShClientOpenGL;
      shader.setEnvInput(glslang::EShSourceGlsl, stage, client, 100);
      shader.setEnvClient(client,
                          isVulkan ? glslang::EShTargetVulkan_1_2 : glslang::EShTargetOpenGL_450);
      shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
      shader.setAutoMapBindings(true);
      shader.setAutoMapLocations(true);
    }
    Includer includer(job);
    result.succeeded = shader.parse(&kLimits, job.defaultVersion, false, messages, includer);
    result.log += tidy(shader.getInfoLog());
    result.succeeded =
        result.succeeded && checkGroupSize(unit, *shader.getIntermediate(), result.log);
    if (!result.succeeded)
      return result;
    program.addShader(&shader);
  }
  if (!job.links)
    return result;
  const bool linked = program.link(messages);
  result.log += tidy(program.getInfoLog());
  result.succeeded = false;
  if (linked)
    generate(job, *program.getIntermediate(stage), result);
  return result;
}

/// glslang takes F() for a call with no argument, even if the macro F has one parameter. Each macro
/// that it complains of is given an argument that expands to nothing.
Result runWithEmptyArguments(Job job) {
  std::vector<Unit> units(job.units.begin(), job.units.end());
  job.units = units;
  job.preamble += "#define CROSSWARP_NOTHING\n";
  for (;;) {
    Result result = run(job);
    llvm::SmallVector<StringRef> parts;
    if (!llvm::Regex("Too few args in Macro ([A-Za-z0-9_]+)").match(result.log, &parts))
      return result;
    const llvm::Regex call("([^A-Za-z0-9_]" + parts[1].str() + "[ \t]*\\()[ \t]*\\)");
    bool hasChanged = false;
    for (Unit& unit : units)
      for (; call.match(unit.text); hasChanged = true)
        unit.text = call.sub("\\1CROSSWARP_NOTHING)", unit.text);
    if (!hasChanged)
      return result;
  }
}

} // namespace

Result runGlslang(const Job& job) {
  const trace::Span span(trace::Chain::Compile, "parse", job.units.front().name);
  Result result;
  ir::runOnCompileThread([&] { result = runWithEmptyArguments(job); });
  return result;
}

} // namespace cw::frontend::glsl
