#include "frontend/glsl/glsl.hpp"

#include "frontend/glsl/glslang.hpp"
#include "frontend/glsl/translate.hpp"
#include "frontend/quote_source.hpp"
#include "ir/isolated.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace cw::frontend::glsl {
namespace {

namespace fs = std::filesystem;

Result compileUnits(const Stage& stage, const std::vector<Unit>& units, const bool& links) {
  return runGlslang({.stage = stage, .units = units, .links = links});
}

Result compileIsolated(Stage stage, const std::vector<Unit>& units, bool links) {
  try {
    for (const Unit& unit : units)
      checkSourceSize(unit.name, unit.text.size());
    return ir::Isolated<compileUnits>::runOnce(units.front().name, stage, units, links);
  } catch (const Error& error) {
    return {.log = error.what()};
  }
}

/// An error that only says that the rules are another API's counts as the earliest, since it may
/// lie in another file than the error that it is compared with.
unsigned firstErrorLine(const std::string& log) {
  llvm::SmallVector<llvm::StringRef> parts;
  unsigned line = UINT_MAX;
  if (llvm::Regex(":([0-9]+): error: ([^\n]*)").match(log, &parts))
    parts[1].getAsInteger(10, line);
  return line != UINT_MAX && parts[2].contains("when using GLSL for Vulkan") ? 0 : line;
}

/// A file does not say which API it is for. If no API's rules accept it, the errors are those of
/// the rules that got furthest.
Result underAnyRules(Job job) {
  Result best;
  for (const Rules rules : {Rules::Vulkan, Rules::OpenGl, Rules::OpenGlSpirv}) {
    job.rules = rules;
    Result result = runGlslang(job);
    if (result.succeeded)
      return result;
    if (best.log.empty() || firstErrorLine(result.log) > firstErrorLine(best.log))
      best = std::move(result);
  }
  return best;
}

std::optional<Unit> findInclude(const Source& source, std::vector<fs::path> folders,
                                const std::string& name, const std::string& from,
                                FileStates& files) {
  if (const auto given = source.headers.find(name); given != source.headers.end())
    return Unit{name, given->second};
  folders.insert(folders.begin(), fs::path(from).parent_path());
  for (const fs::path& folder : folders) {
    const std::string path = (folder / name).string();
    files[path] = fileState(path);
    if (std::error_code ignored; fs::is_regular_file(path, ignored)) {
      const Bytes bytes = readFile(path, kMaxSourceBytes);
      return Unit{path, std::string(withoutByteOrderMark(asText(bytes)))};
    }
  }
  return std::nullopt;
}

} // namespace

Result check(Stage stage, const Unit& unit) {
  return compileIsolated(stage, {unit}, /*links=*/false);
}

Result link(Stage stage, std::span<const Unit> units) {
  return compileIsolated(stage, {units.begin(), units.end()}, /*links=*/true);
}

Compiled translate(const Source& source, FileStates& files) {
  const Unit unit{source.name, source.text};
  Job job{.units = {&unit, 1},
          .defaultVersion = 460,
          .preamble = "#extension GL_GOOGLE_include_directive : enable\n"};
  spirv::Options options{.name = source.name};
  std::vector<fs::path> folders;
  for (auto word = source.options.begin(); word != source.options.end(); ++word) {
    const llvm::StringRef option = *word;
    if (option == "-g") {
      options.isForDebugger = true;
      continue;
    }
    const bool isJoined = option.size() > 2 && !option.starts_with("--");
    const llvm::StringRef flag = isJoined ? option.take_front(2) : option;
    if ((flag != "-D" && flag != "-I" && flag != "--constant") ||
        (!isJoined && ++word == source.options.end()))
      throw Error(ErrorKind::InvalidArgument,
                  fmt::format("'{}' is not an option for a shader", option.str()));
    const llvm::StringRef value = isJoined ? option.drop_front(2) : *word;
    const auto [name, given] = value.split('=');
    if (flag == "-I")
      folders.emplace_back(value.str());
    else if (flag == "-D")
      job.preamble +=
          fmt::format("#define {} {}\n", name.str(), value.contains('=') ? given.str() : "1");
    else
      options.constants[name.str()] = given;
  }
  if (source.dialect == Dialect::Spirv)
    return {spirv::read(spirv::validate(asBytes(source.text), source.name), options).program};

  job.include = [&](const std::string& name, const std::string& from) {
    return findInclude(source, folders, name, from, files);
  };
  const Result result = underAnyRules(job);
  if (!result.succeeded)
    throw Error(ErrorKind::InvalidSource, quoteSource(result.log, source));
  return {spirv::read(result.words, options).program, result.log};
}

} // namespace cw::frontend::glsl
