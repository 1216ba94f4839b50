#include "frontend/frontend.hpp"
#include "support/error.hpp"

#include <cctype>
#include <utility>

namespace cw::frontend {

// A backslash escapes only a quote, a space or itself, so that `-DTEXT=\"a\n\"` keeps its last one.
std::vector<std::string> splitOptions(std::string_view options) {
  std::vector<std::string> words;
  bool inWord = false;
  const auto word = [&]() -> std::string& {
    return std::exchange(inWord, true) ? words.back() : words.emplace_back();
  };
  char quote = 0;
  for (std::size_t index = 0; index < options.size(); ++index) {
    const char character = options[index];
    if (character == '\\' && quote != '\'' &&
        options.find_first_of("\"' \\", index + 1) == index + 1) {
      word() += options[++index];
    } else if (quote ? character == quote : character == '"' || character == '\'') {
      quote = quote ? '\0' : character;
      word();
    } else if (!quote && std::isspace(static_cast<unsigned char>(character))) {
      inWord = false;
    } else {
      word() += character;
    }
  }
  if (quote)
    throw Error(ErrorKind::InvalidArgument,
                "a quote is not closed in the options: " + std::string(options));
  return words;
}

} // namespace cw::frontend
