#include "support/device_printf.hpp"

#include <cstdio>
#include <cstring>

namespace cw {
namespace {

class Arguments {
public:
  explicit Arguments(const std::byte* bytes) : bytes_(bytes) {}

  template <class T>
  T next() {
    offset_ = (offset_ + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    T value;
    std::memcpy(&value, bytes_ + offset_, sizeof value);
    offset_ += sizeof value;
    return value;
  }

private:
  const std::byte* bytes_;
  std::size_t offset_ = 0;
};

template <class T>
void append(std::string& text, const std::string& conversion, T value) {
  const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
  if (length <= 0)
    return;
  const std::size_t start = text.size();
  text.resize(start + length);
  (void)std::snprintf(&text[start], length + 1, conversion.c_str(), value);
}

/// Moves the leading characters of `rest` that are in `set` to the result.
std::string_view takeAny(std::string_view& rest, std::string_view set) {
  const std::string_view taken = rest.substr(0, rest.find_first_not_of(set));
  rest.remove_prefix(taken.size());
  return taken;
}

bool takeOne(std::string_view& rest, char character) {
  const bool found = rest.starts_with(character);
  rest.remove_prefix(found);
  return found;
}

/// The flags, width and precision, with each * replaced by its argument.
std::string takeModifiers(std::string_view& rest, Arguments& arguments) {
  const auto takeNumber = [&] {
    return takeOne(rest, '*') ? std::to_string(arguments.next<int>())
                              : std::string(takeAny(rest, "0123456789"));
  };
  std::string modifiers = "%";
  modifiers += takeAny(rest, "-+ #0");
  modifiers += takeNumber();
  if (takeOne(rest, '.'))
    if (const std::string precision = takeNumber(); !precision.starts_with('-'))
      modifiers += '.' + precision;
  return modifiers;
}

} // namespace

std::optional<std::string>
formatDevicePrintf(std::string_view format, const std::byte* argumentBytes,
                   const std::function<std::string(std::uint64_t)>& stringAt) {
  Arguments arguments(argumentBytes);
  std::string text;
  for (std::size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    text += format.substr(0, percent);
    format.remove_prefix(percent + 1);
    std::string conversion = takeModifiers(format, arguments);
    const std::string_view length = takeAny(format, "hljzt");
    if (format.empty() || length.size() > 2)
      return std::nullopt;
    const char letter = format.front();
    format.remove_prefix(1);
    const auto isOneOf = [&](std::string_view set) { return set.find(letter) != set.npos; };
    if (letter == '%')
      text += '%';
    else if (isOneOf("diouxX") && !length.empty() && length.front() != 'h')
      append(text, conversion + "ll" + letter, arguments.next<long long>());
    else if (isOneOf("diouxX"))
      append(text, conversion.append(length) + letter, arguments.next<int>());
    else if (isOneOf("aAeEfFgG"))
      append(text, conversion + letter, arguments.next<double>());
    else if (letter == 'c')
      append(text, conversion + letter, arguments.next<int>());
    else if (letter == 'p')
      append(text, conversion + letter, arguments.next<void*>());
    else if (letter == 's')
      append(text, conversion + letter, stringAt(arguments.next<std::uint64_t>()).c_str());
    else
      return std::nullopt;
  }
  return text.append(format);
}

} // namespace cw
