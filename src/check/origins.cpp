#include "check/origins.hpp"

#include "support/files.hpp"
#include "support/source_texts.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <unistd.h>

namespace cw::check {
using namespace llvm;
namespace {

std::string lineOf(StringRef text, unsigned number) {
  for (unsigned skipped = 1; skipped < number && !text.empty(); ++skipped)
    text = text.split('\n').second;
  std::string line = text.split('\n').first.rtrim().str();
  std::ranges::replace(line, '\t', ' ');
  return line;
}

} // namespace

SourceFinder::SourceFinder(const ir::Program& program, const Function& kernel) : kernel_(kernel) {
  if (const std::optional<SourceText> source = rememberedSource(program.digest))
    texts_[source->name] = source->text;
}

const std::optional<std::string>& SourceFinder::textOf(const DIFile& file) {
  const auto [entry, isNew] = texts_.try_emplace(file.getFilename());
  const std::filesystem::path path =
      std::filesystem::path(file.getDirectory().str()) / file.getFilename().str();
  if (std::error_code ignored;
      isNew && std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), R_OK) == 0)
    entry->second = asText(readFile(path));
  return entry->second;
}

Step SourceFinder::placeOf(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc().get();
  // Crosswarp's own headers are not files, and the system's are not the user's.
  const auto isUsers = [&](const DILocation& candidate) {
    return candidate.getLine() != 0 && textOf(*candidate.getFile()) &&
           !candidate.getFilename().starts_with("/usr/include/") &&
           !candidate.getFilename().contains("/crosswarp/include/");
  };
  // Metal's library has no lines, so there the innermost is the user's even if its file is gone.
  while (language() != Language::Metal && location && location->getInlinedAt() &&
         !isUsers(*location))
    location = location->getInlinedAt();
  if (!location || location->getLine() == 0)
    return {};
  return {.file = location->getFilename().str(),
          .line = location->getLine(),
          .column = location->getColumn(),
          .text = lineOf(textOf(*location->getFile()).value_or(""), location->getLine())};
}

Language SourceFinder::language() const {
  const auto* name = dyn_cast_or_null<MDString>(kernel_.getParent()->getModuleFlag("cw.language"));
  return StringSwitch<Language>(name ? name->getString() : "")
      .Case("cuda", Language::Cuda)
      .Case("metal", Language::Metal)
      .Case("glsl", Language::Glsl)
      .Default(Language::OpenCl);
}

std::string sourceNameOf(std::string_view symbol) {
  const std::string demangled = demangle(symbol);
  StringRef name = demangled;
  if (name.ends_with(')')) {
    name.consume_front("void ");
    return name.substr(0, name.rfind('(')).str();
  }
  // LLVM parts equal names with a number.
  if (const auto [stem, number] = name.rsplit('.'); !number.empty() && all_of(number, isDigit))
    name = stem;
  return name.substr(name.find_last_of(".:") + 1).str();
}

} // namespace cw::check
