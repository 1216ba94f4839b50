#include "check/log.hpp"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

namespace cw::check {
using namespace llvm;
namespace {

json::Object messageOf(const std::string& text) {
  return json::Object{{"text", json::fixUTF8(text)}};
}

std::string uriOf(StringRef path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : path)
    uri += isAlnum(letter) || StringRef("/-._~").contains(letter)
               ? std::string(1, letter)
               : '%' + toHex(StringRef(&letter, 1));
  return uri;
}

json::Object sarifLocation(const Step& step) {
  json::Object location{{"message", messageOf(step.what)}};
  if (step.file.empty())
    return location;
  location["physicalLocation"] =
      json::Object{{"artifactLocation", json::Object{{"uri", uriOf(step.file)}}},
                   {"region", json::Object{{"startLine", step.line},
                                           {"startColumn", std::max(step.column, 1U)}}}};
  return location;
}

std::string sarifOf(json::Array results) {
  json::Array rules;
  for (const KindInfo& kind : kKinds)
    rules.push_back(
        json::Object{{"id", kind.name}, {"shortDescription", messageOf(kind.description)}});
  json::Object driver{{"name", "Crosswarp"}, {"version", CROSSWARP_VERSION}};
  driver["rules"] = std::move(rules);
  json::Object run;
  run["tool"] = json::Object{{"driver", std::move(driver)}};
  run["results"] = std::move(results);
  json::Array runs;
  runs.push_back(std::move(run));
  return formatv("{0:2}\n",
                 json::Value(json::Object{{"version", "2.1.0"}, {"runs", std::move(runs)}}));
}

std::string counted(std::uint64_t count, std::string_view noun, std::string_view ending = "s") {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : ending);
}

} // namespace

std::string placeOf(const Step& step) {
  return fmt::format("{}:{}", step.file, step.line) +
         (step.column == 0 ? "" : fmt::format(":{}", step.column));
}

std::string headline(const Finding& finding) {
  const bool hasPlace = !finding.steps.empty() && !finding.steps[0].file.empty();
  return fmt::format("{}: {}: {}{} [{}]", hasPlace ? placeOf(finding.steps[0]) : "crosswarp",
                     finding.isNote ? "note" : "error", finding.message,
                     finding.kernel.empty() ? "" : ", in kernel '" + finding.kernel + "'",
                     infoOf(finding.kind).name);
}

json::Object sarifResult(const Finding& finding) {
  json::Array first;
  json::Array others;
  for (const Step& step : finding.steps)
    (first.empty() ? first : others).push_back(sarifLocation(step));
  return json::Object{{"ruleId", infoOf(finding.kind).name},
                      {"level", finding.isNote ? "note" : "error"},
                      {"message", messageOf(finding.message +
                                            (finding.fix.empty() ? "" : ". Fix: " + finding.fix))},
                      {"locations", std::move(first)},
                      {"relatedLocations", std::move(others)}};
}

Summary summarise(std::string_view log) {
  struct Merged {
    std::string headline;
    json::Object result;
    std::int64_t count = 0;
  };
  MapVector<std::string, Merged, std::map<std::string, unsigned>> findings;
  Summary summary;
  std::uint64_t outside = 0;
  std::uint64_t suppressed = 0;
  for (const StringRef line : split(StringRef(log), '\n')) {
    // A process that was killed may have left half a line.
    std::optional<json::Value> parsed = expectedToStdOptional(json::parse(line));
    json::Object* entry = parsed ? parsed->getAsObject() : nullptr;
    if (!entry)
      continue;
    suppressed += entry->getInteger("suppressed").value_or(0);
    if (const std::optional<bool> inside = entry->getBoolean("launch")) {
      ++summary.launches;
      outside += *inside ? 0 : 1;
    }
    if (const std::optional<StringRef> key = entry->getString("key")) {
      Merged& merged = findings[key->str()];
      merged.count += entry->getInteger("count").value_or(0);
      if (json::Object* result = entry->getObject("result")) {
        merged.result = std::move(*result);
        merged.headline = entry->getString("headline").value_or("");
      }
    }
  }

  json::Array results;
  for (auto& [key, merged] : findings) {
    summary.faults += merged.result.getString("level") == "note" ? 0 : 1;
    summary.text += fmt::format("{:>12}  {}\n", counted(merged.count, "time"), merged.headline);
    merged.result["occurrenceCount"] = merged.count;
    results.push_back(std::move(merged.result));
  }
  summary.text += fmt::format(
      "crosswarp: checked {} and found {}{}\n", counted(summary.launches, "launch", "es"),
      summary.faults == 0 ? "no fault" : counted(summary.faults, "fault"),
      suppressed == 0 ? "" : "; " + counted(suppressed, "occurrence") + " suppressed");
  if (outside != 0)
    summary.text += fmt::format("crosswarp: {} did not run on the cpu device, so only their API "
                                "synchronisation was checked\n",
                                outside);
  summary.sarif = sarifOf(std::move(results));
  return summary;
}

} // namespace cw::check
