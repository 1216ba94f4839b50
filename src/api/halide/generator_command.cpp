// The command line of a generator's program.
#include "api/halide/bridge.hpp"

#include <crosswarp-halide/halide/generator.h>

#include <cstdio>
#include <sstream>

namespace Halide::Internal {
namespace {

constexpr const char* kUsage =
    "usage: GENERATOR [-g NAME] -o FOLDER [-f FUNCTION] [-n FILE_STEM] [-e OUTPUT,...] [-r "
    "RUNTIME_STEM]\n"
    "                 target=TARGET,... [autoscheduler=NAME] [PARAMETER=VALUE]...\n"
    "outputs: static_library, c_header, object, assembly, bitcode, llvm_assembly, stmt, stmt_html, "
    "schedule";

struct OutputKind {
  std::optional<OutputFileType> type; ///< The schedule has none.
  const char* extension;
};

const std::map<std::string, OutputKind>& outputKinds() {
  using enum OutputFileType;
  static const std::map<std::string, OutputKind> kKinds{{"static_library", {static_library, ".a"}},
                                                        {"c_header", {c_header, ".h"}},
                                                        {"h", {c_header, ".h"}},
                                                        {"object", {object, ".o"}},
                                                        {"o", {object, ".o"}},
                                                        {"assembly", {assembly, ".s"}},
                                                        {"bitcode", {bitcode, ".bc"}},
                                                        {"llvm_assembly", {llvm_assembly, ".ll"}},
                                                        {"stmt", {stmt, ".stmt"}},
                                                        {"stmt_html", {stmt_html, ".stmt.html"}},
                                                        {"html", {stmt_html, ".stmt.html"}},
                                                        {"schedule", {{}, ".schedule.h"}}};
  return kKinds;
}

std::map<std::string, GeneratorFactory>& registry() {
  static std::map<std::string, GeneratorFactory> factories;
  return factories;
}

std::vector<std::string> splitList(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream list(text);
  for (std::string each; std::getline(list, each, ',');)
    parts.push_back(each);
  return parts;
}

class Command {
public:
  explicit Command(std::span<char*> words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string word = words[i];
      const std::size_t equals = word.find('=');
      if (word.size() == 2 && word[0] == '-' &&
          std::string_view("gofnerpd").find(word[1]) != std::string::npos && i + 1 < words.size())
        flags_[word[1]] = words[++i];
      else if (equals != std::string::npos)
        settings_[word.substr(0, equals)] = word.substr(equals + 1);
      else
        refuse("'", word, "' is not understood\n", kUsage);
    }
    if (flag('o').empty() || !settings_.contains("target"))
      refuse("-o and target= are needed\n", kUsage);
    for (const std::string& target : splitList(settings_.extract("target").mapped()))
      targets_.emplace_back(target);
    targets_.resize(std::max<std::size_t>(targets_.size(), 1), get_host_target());
    for (const std::string& plugin : splitList(flag('p')))
      load_plugin(plugin);
    for (const std::string& name : splitList(flag('e', "static_library,c_header"))) {
      if (!outputKinds().contains(name))
        refuse("Crosswarp cannot write the output '", name, "'\n", kUsage);
      outputs_.push_back(outputKinds().at(name));
    }
  }

  void run() {
    if (!flag('r').empty())
      writeRuntime(flag('r'));
    if (flag('r').empty() || !flag('g').empty())
      generate();
  }

private:
  std::string flag(char letter, const std::string& otherwise = "") {
    return flags_.contains(letter) ? flags_[letter] : otherwise;
  }

  void writeRuntime(const std::string& stem) {
    using Form = core::AheadOfTime::Form;
    for (const auto& [type, extension] : outputs_) {
      const std::string file = cat(flag('o'), "/", stem, extension);
      if (type == OutputFileType::c_header)
        writeText(file, core::headerFor(nullptr, {.function = stem}));
      else if (type == OutputFileType::object || type == OutputFileType::static_library)
        writeText(file, core::compileAheadOfTime(
                            nullptr, processorFor(targets_.back()),
                            {type == OutputFileType::object ? Form::Object : Form::Archive, stem}));
      else
        refuse("the runtime can be written only as an object, a static library or a header");
    }
  }

  void generate() {
    const std::string name = flag('g', registry().size() == 1 ? registry().begin()->first : "");

    AutoschedulerParams params(settings_.contains("autoscheduler") ? settings_["autoscheduler"]
                                                                   : "");
    std::erase_if(settings_, [](const auto& setting) {
      return setting.first == "autoscheduler" || setting.first.starts_with("autoscheduler.");
    });
    std::string schedule = "// The generator gives its own schedule.\n";
    std::vector<std::unique_ptr<GeneratorBase>> generators; // They own what the variants call.
    std::vector<Variant> variants;
    for (const Target& target : targets_) {
      processorFor(target); // Another system's target is refused before the generator sees it.
      generators.push_back(createGenerator(name, GeneratorContext(target, params), settings_));
      const Pipeline pipeline = generators.back()->build_pipeline();
      if (!params.name.empty())
        schedule = pipeline.apply_autoscheduler(target, params).schedule_source;
      variants.push_back(variantOf(pipeline, generators.back()->arguments(), target));
    }

    const std::string function = flag('f', name);
    const std::string unqualified = function.substr(function.rfind(':') + 1);
    std::map<OutputFileType, std::string> files;
    for (const auto& [type, extension] : outputs_) {
      const std::string file = cat(flag('o'), "/", flag('n', unqualified), extension);
      if (type)
        files[*type] = file;
      else
        writeText(file,
                  cat("#include \"Halide.h\"\n\ninline void apply_schedule_", unqualified,
                      "(Halide::Pipeline pipeline) {\nusing namespace Halide;\n", schedule, "}\n"));
    }
    writePipeline(files, std::move(variants), function);
  }

  std::map<char, std::string> flags_;
  std::map<std::string, std::string> settings_;
  std::vector<OutputKind> outputs_;
  std::vector<Target> targets_;
};

} // namespace

bool registerGenerator(const std::string& name, GeneratorFactory factory) {
  return registry().emplace(name, std::move(factory)).second;
}

std::unique_ptr<GeneratorBase> createGenerator(const std::string& name,
                                               const GeneratorContext& context,
                                               const GeneratorParamsMap& settings) {
  if (!registry().contains(name)) {
    std::vector<std::string> names;
    for (const auto& [each, factory] : registry())
      names.push_back(each);
    refuse("'", name, "' is not one of this program's generators: ", core::join(names));
  }
  std::unique_ptr<GeneratorBase> generator = registry().at(name)(context);
  for (const auto& [key, value] : settings)
    generator->set_generatorparam_value(key, value);
  return generator;
}

int generate_filter_main(int argc, char** argv) {
  try {
    Command({argv + 1, argv + argc}).run();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

} // namespace Halide::Internal

Halide::Callable Halide::create_callable_from_generator(const GeneratorContext& context,
                                                        const std::string& name,
                                                        const GeneratorParamsMap& settings) {
  return Internal::createGenerator(name, context, settings)->compile_to_callable();
}
