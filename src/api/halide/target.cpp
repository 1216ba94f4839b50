#include "api/halide/bridge.hpp"

#include <algorithm>
#include <array>
#include <ostream>
#include <sstream>

namespace Halide {
namespace {

constexpr std::array kSystems{"os_unknown", "linux", "windows", "osx",     "android",
                              "ios",        "qurt",  "noos",    "fuchsia", "wasmrt"};
constexpr std::array kArchitectures{"arch_unknown", "x86",  "arm",  "hexagon",
                                    "powerpc",      "wasm", "riscv"};
#define CW_NAME(name, text) text,
constexpr std::array kFeatures{CW_HALIDE_FEATURES(CW_NAME)};

template <class Enum>
bool lookUp(const auto& names, const std::string& word, Enum& found) {
  const auto at = std::ranges::find_if(names, [&](const char* name) { return word == name; });
  if (at != names.end())
    found = static_cast<Enum>(at - names.begin());
  return at != names.end();
}

bool hasAvx512(const Target& target) {
  return target.features_any_of({Target::AVX512_Skylake, Target::AVX512_Cannonlake,
                                 Target::AVX512_Zen4, Target::AVX512_Zen5,
                                 Target::AVX512_SapphireRapids});
}

bool hasAvx2(const Target& target) {
  return hasAvx512(target) || target.features_any_of({Target::AVX2, Target::AVX512});
}

Target fromEnvironment(const char* variable) {
  const char* text = std::getenv(variable);
  return text && *text ? Target(text) : get_host_target();
}

/// A scalar that the pipeline works out for itself, once it has a target.
struct Query : core::Parameter {
  std::function<int(const Target&)> answer;
};

Expr query(const std::string& name, Type type, std::function<int(const Target&)> answer) {
  const auto scalar = std::make_shared<Query>();
  scalar->name = scalar->label = "target." + name;
  scalar->type = type;
  scalar->value = core::constant(type, 0);
  scalar->answer = std::move(answer);
  return Internal::raised(core::variable(scalar->name, type, scalar));
}

} // namespace

Expr target_arch_is(Target::Arch arch) {
  return query(kArchitectures.at(arch), Bool(), [=](const Target& t) { return t.arch == arch; });
}

Expr target_os_is(Target::OS os) {
  return query(kSystems.at(os), Bool(), [=](const Target& t) { return t.os == os; });
}

Expr target_has_feature(Target::Feature feature) {
  return query(kFeatures.at(feature), Bool(),
               [=](const Target& t) { return t.has_feature(feature); });
}

Expr target_bits() {
  return query("bits", Int(32), &Target::bits);
}

Expr target_natural_vector_size(Type type) {
  return query(cat("lanes.", type), Int(32),
               [=](const Target& t) { return t.natural_vector_size(type); });
}

void Internal::answerTargetQueries(core::Graph& graph, const Target& target) {
  for (core::ParameterPtr& scalar : graph.derived) {
    if (const auto asked = std::dynamic_pointer_cast<Query>(scalar)) {
      scalar = core::Parameter::create(asked->name, asked->type);
      scalar->value = core::constant(asked->type, asked->answer(target));
    }
  }
}

Target::Target(const std::string& text) {
  std::istringstream words(text);
  bool namesSystem = false;
  for (std::string word; std::getline(words, word, '-');) {
    Feature feature{};
    if (word == "host")
      *this = get_host_target();
    else if (word == "32" || word == "64")
      bits = std::stoi(word);
    else if (word.starts_with("tune_")) // Code is tuned for the processor that compiles it.
      continue;
    else if (lookUp(kFeatures, word, feature))
      set_feature(feature);
    else if (!lookUp(kSystems, word, os) && !lookUp(kArchitectures, word, arch))
      refuse("'", word, "' in the target '", text,
             "' is not a system, an architecture or a feature that Crosswarp knows");
    namesSystem |= os != OSUnknown || arch != ArchUnknown || bits != 0;
  }
  if (!namesSystem)
    *this = Target(text.empty() ? "host" : "host-" + text);
}

int Target::natural_vector_size(Type type) const {
  const bool isWide = hasAvx2(*this) || (has_feature(AVX) && type.is_float());
  return (hasAvx512(*this) ? 64 : isWide ? 32 : 16) / type.bytes();
}

int Target::get_cuda_capability_lower_bound() const {
  for (int f = CUDACapability30; has_feature(CUDA) && f <= CUDACapability86; ++f)
    if (features_[f])
      return std::stoi(kFeatures.at(f) + std::strlen("cuda_capability_"));
  return has_feature(CUDA) ? 20 : -1;
}

bool Target::validate_target_string(const std::string& text) try {
  return !Target(text).has_unknowns();
} catch (const CompileError&) {
  return false;
}

bool Target::supported() const try {
  Internal::processorFor(*this);
  return true;
} catch (const CompileError&) {
  return false;
}

std::string Target::to_string() const {
  std::vector<std::string> words;
  for (std::size_t f = 0; f < kFeatures.size(); ++f)
    if (features_[f])
      words.emplace_back(kFeatures[f]);
  std::ranges::sort(words);
  words.insert(words.begin(), {kArchitectures.at(arch), cat(bits), kSystems.at(os)});
  return core::join(words, "-");
}

std::ostream& operator<<(std::ostream& stream, const Target& target) {
  return stream << "target(" << target.to_string() << ")";
}

Target get_host_target() {
  const cw::cpu::Target& processor = core::hostProcessor();
  const bool isArm = processor.features.find("neon") != std::string::npos;
  Target host(Target::Linux, isArm ? Target::ARM : Target::X86, 64);
  host.set_feature(Target::SSE41, !isArm);
  host.set_features({Target::AVX, Target::AVX2, Target::FMA, Target::F16C},
                    processor.vectorBits >= 256);
  host.set_features({Target::AVX512, Target::AVX512_Skylake}, processor.vectorBits >= 512);
  host.set_feature(Target::AVX512_Cannonlake,
                   processor.features.find("avx512vbmi") != std::string::npos);
  return host;
}

Target get_target_from_environment() {
  return fromEnvironment("HL_TARGET");
}

Target get_jit_target_from_environment() {
  return fromEnvironment("HL_JIT_TARGET").with_feature(Target::JIT);
}

bool host_supports_target_device(const Target& target) {
  try {
    return !target.has_feature(Target::HVX) &&
           (!target.has_gpu_feature() || !core::selectedDevice().empty());
  } catch (const RuntimeError&) {
    return false;
  }
}

cw::cpu::Target Internal::processorFor(const Target& target) {
  const Target host = get_host_target();
  if (target.os != host.os || target.arch != host.arch || target.bits != host.bits)
    refuse("the target '", target.to_string(),
           "' is another system's; Crosswarp compiles pipelines only for ",
           Target(host.os, host.arch, host.bits).to_string());
  for (int f = Target::NoNEON; f < Target::FeatureEnd; ++f)
    if (target.has_feature(static_cast<Target::Feature>(f)))
      refuse("Crosswarp does not support the feature '", kFeatures.at(f), "' of the target '",
             target.to_string(), "'");
  cw::cpu::Target processor = core::hostProcessor();
  if (target.arch == Target::ARM)
    return processor;

  processor.hasMaskRegisters = hasAvx512(target);
  processor.hasFusedMultiplyAdd = hasAvx2(target) || target.has_feature(Target::FMA);
  processor.vectorBits = target.natural_vector_size<float>() * 32;
  processor.features = "+sse2";
  const std::array<std::pair<bool, const char*>, 6> kImplied{
      {{target.has_feature(Target::SSE41), ",+sse4.1"},
       {target.has_feature(Target::AVX), ",+avx"},
       {processor.hasFusedMultiplyAdd, ",+fma"},
       {hasAvx2(target), ",+avx2,+f16c,+bmi,+bmi2,+lzcnt,+popcnt"},
       {hasAvx512(target), ",+avx512f,+avx512bw,+avx512dq,+avx512vl,+avx512cd"},
       {target.features_any_of({Target::AVX512_Cannonlake, Target::AVX512_Zen4, Target::AVX512_Zen5,
                                Target::AVX512_SapphireRapids}),
        ",+avx512vbmi"}}};
  for (const auto& [isPresent, features] : kImplied)
    processor.features += isPresent ? features : "";
  return processor;
}

} // namespace Halide
