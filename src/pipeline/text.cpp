#include "pipeline/text.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <mutex>

namespace cw::pipeline {
namespace {

int countUse(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, int> uses;
  const std::scoped_lock lock(mutex);
  return uses[name]++;
}

} // namespace

std::string textOf(Type type) {
  constexpr std::array kCodes{"int", "uint", "float", "handle", "bfloat"};
  return type.is_bool() ? "bool" : cat(kCodes.at(type.code()), type.bits());
}

std::string textOf(Location location) {
  return location.file ? cat(location.file, ":", location.line, ": ") : "";
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts)
    text += cat(&part == parts.data() ? "" : separator, part);
  return text;
}

void refuseWith(const std::string& message) {
  throw Halide::CompileError(message);
}

void warn(Location location, const std::string& message) {
  std::fputs(cat(location, "warning: ", message, "\n").c_str(), stderr);
}

std::string uniqueName(const std::string& wanted) {
  // Lowering makes its own names with dots and quotes.
  std::string name = wanted;
  std::ranges::replace_if(name, [](char c) { return c == '.' || c == '\''; }, '_');
  const int uses = countUse(name);
  return uses == 0 ? name : uniqueName(cat(name, "$", uses));
}

std::string anonymousName(const std::string& prefix) {
  return cat(prefix, "#", countUse(prefix + '#'));
}

} // namespace cw::pipeline
