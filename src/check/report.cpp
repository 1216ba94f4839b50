#include "check/report.hpp"

#include "check/collect.hpp"
#include "check/log.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <mutex>

namespace cw::check {
using namespace llvm;
namespace {

struct Rule {
  std::string kind;
  std::string place;
};

std::vector<Rule> parseRules(StringRef text) {
  std::vector<Rule> rules;
  for (StringRef line : split(text, '\n')) {
    line.consume_front("\xEF\xBB\xBF");
    const auto [kind, place] = getToken(line.split('#').first);
    if (!kind.empty())
      rules.push_back({kind.str(), place.trim().empty() ? "*" : place.trim().str()});
  }
  return rules;
}

bool matches(const std::string& pattern, const std::string& text) {
  return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool isSuppressed(const Finding& finding) {
  static const std::vector<Rule> rules = parseRules(settings().suppress);
  return any_of(rules, [&](const Rule& rule) {
    const auto isThere = [&](const Step& step) {
      const std::string file = '/' + step.file;
      return matches("*/" + rule.place, file) ||
             matches("*/" + rule.place, fmt::format("{}:{}", file, step.line));
    };
    return matches(rule.kind, infoOf(finding.kind).name) &&
           (matches(rule.place, finding.kernel) || any_of(finding.steps, isThere));
  });
}

std::string keyOf(const Finding& finding) {
  SmallVector<std::string> places;
  for (const Step& step : finding.steps)
    places.push_back(step.file.empty() ? step.what : placeOf(step));
  sort(places);
  return fmt::format("{} {} {}", infoOf(finding.kind).name, finding.kernel, fmt::join(places, " "));
}

std::string describe(const Finding& finding) {
  std::string text = headline(finding) + '\n';
  for (const Step& step : finding.steps) {
    text += step.file.empty() ? fmt::format("  {}\n", step.what)
                              : fmt::format("  {}: {}\n", placeOf(step), step.what);
    if (!step.text.empty())
      text += fmt::format("  {:5} | {}\n", step.line, step.text);
    if (!step.text.empty() && step.column != 0)
      text += fmt::format("        | {:>{}}\n", '^',
                          std::min<std::size_t>(step.column, step.text.size()));
  }
  return finding.fix.empty() ? text : text + fmt::format("  fix: {}\n", finding.fix);
}

/// Each entry is one write, so that processes may share the file.
void appendToLog(const json::Value& entry) {
  if (settings().checkLog.empty())
    return;
  std::string line;
  raw_string_ostream(line) << entry << '\n';
  const FileDescriptor log(::open(settings().checkLog.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!log || !log.write(asBytes(line)))
    fmt::print(stderr, "crosswarp: cannot write to '{}', so the checker's summary will be wrong\n",
               settings().checkLog);
}

} // namespace

bool enabled() {
  static const bool isOn = !settings().check.empty();
  return isOn;
}

std::string report(const Finding& finding) {
  static std::mutex mutex;
  static StringSet<> seen;
  const std::scoped_lock lock(mutex);
  if (isSuppressed(finding)) {
    appendToLog(json::Object{{"suppressed", finding.count}});
    return {};
  }
  if (!finding.isNote)
    offerFault(finding, describe);
  const std::string key = keyOf(finding);
  json::Object entry{{"key", json::fixUTF8(key)}, {"count", finding.count}};
  std::string text;
  if (seen.insert(key).second) {
    text = describe(finding);
    std::fputs((text + '\n').c_str(), stderr);
    entry["headline"] = json::fixUTF8(headline(finding));
    entry["result"] = sarifResult(finding);
  }
  appendToLog(std::move(entry));
  return text;
}

void countLaunch(bool inside) {
  appendToLog(json::Object{{"launch", inside}});
}

void validateSuppressions(std::string_view rules) {
  for (const Rule& rule : parseRules(rules))
    if (none_of(kKinds, [&](const KindInfo& kind) { return matches(rule.kind, kind.name); }))
      throw Error(
          ErrorKind::InvalidArgument,
          fmt::format(
              "a suppression names '{}', which is none of: {}", rule.kind,
              join(map_range(kKinds, [](const KindInfo& kind) { return StringRef(kind.name); }),
                   ", ")));
}

} // namespace cw::check
