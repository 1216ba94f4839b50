#include "frontend/glsl/glsl.hpp"

#include "frontend/glsl/glslang.hpp"
#include "frontend/glsl/translate.hpp"
#include "frontend/quote_source.hpp"
#include "support/digest.hpp"
#include "support/disk_cache.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <cstring>

namespace cw::frontend::glsl {
namespace {

namespace fs = std::filesystem;

/// An entry is the log, a NUL and the module. Failures are not kept.
Result cached(const Job& job) {
  std::string key = fmt::format("glsl {} {}", static_cast<int>(job.stage), job.links);
  for (const Unit& unit : job.units)
    key = digest({key, unit.name, unit.text});
  if (const std::optional<Bytes> entry = diskCache().get(key)) {
    const trace::Span hit(trace::Chain::Compile, "cache hit", job.units.front().name);
    const std::string_view text = asText(*entry);
    Result result{true, std::string(text.substr(0, text.find('\0')))};
    const ByteView module = ByteView(*entry).subspan(result.log.size() + 1);
    result.words.resize(module.size() / 4);
    std::ranges::copy(module, std::as_writable_bytes(std::span(result.words)).begin());
    return result;
  }
  Result result = runGlslang(job);
  if (result.succeeded)
    diskCache().put(key, asBytes(result.log + '\0' +
                                 std::string(asText(std::as_bytes(std::span(result.words))))));
  return result;
}

unsigned firstErrorLine(const std::string& log) {
  llvm::SmallVector<llvm::StringRef> parts;
  unsigned line = UINT_MAX;
  if (llvm::Regex(":([0-9]+): error: ").match(log, &parts))
    parts[1].getAsInteger(10, line);
  return line;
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
      llvm::StringRef text;
      const Bytes bytes = readFile(path);
      (text = asText(bytes)).consume_front("\xEF\xBB\xBF");
      return Unit{path, text.str()};
    }
  }
  return std::nullopt;
}

} // namespace

Result check(Stage stage, const Unit& unit) {
  return cached({.stage = stage, .units = {&unit, 1}, .links = false});
}

Result link(Stage stage, std::span<const Unit> units) {
  return cached({.stage = stage, .units = units});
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
