#include "frontend/quote_source.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace cw::frontend {
using namespace llvm;
namespace {

std::string quoteFor(StringRef diagnostic, const Source& source) {
  std::size_t line = 0;
  std::size_t column = 0;
  if (!diagnostic.consume_front(source.name + ':') || diagnostic.consumeInteger(10, line) ||
      !diagnostic.consume_front(":") || line == 0)
    return {};
  const bool hasColumn = !diagnostic.consumeInteger(10, column) && column != 0;
  StringRef rest = source.text;
  for (std::size_t skipped = 1; skipped < line && !rest.empty(); ++skipped)
    rest = rest.split('\n').second;
  std::string text = rest.split('\n').first.rtrim().str();
  // After #line, the numbers are no longer this text's.
  if (column > text.size() || StringRef(source.text).contains("#line"))
    return {};
  std::ranges::replace(text, '\t', ' ');
  if (!hasColumn)
    return fmt::format("{:5} | {}\n", line, text);
  return fmt::format("{:5} | {}\n      | {:>{}}\n", line, text, '^', column);
}

} // namespace

std::string quoteSource(std::string_view diagnostics, const Source& source) {
  std::string quoted;
  for (const StringRef diagnostic : split(StringRef(diagnostics).rtrim(), '\n'))
    quoted += diagnostic.str() + '\n' + quoteFor(diagnostic, source);
  return quoted;
}

} // namespace cw::frontend
