// Spans overlap: an enqueue contains the compiling that it sets off, a wait lasts as long as the
// kernel, and processes run side by side. Adding up their lengths would blame dispatch for all of
// it. So each instant goes to one span, the one that the others are waiting for, and the rows add
// up to the time that the user saw.
#include "tools/trace_summary.hpp"

#include "support/error.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace cw::tools {
namespace {

/// Of the spans that are open at an instant, the highest takes it. Compiling that goes on while a
/// kernel runs is in the background, and delays nothing.
enum class Rank : std::uint8_t { Waiting, Dispatching, Compiling, Executing };

struct Step {
  std::string name;
  Rank rank;
  std::uint64_t count = 0;
  double microseconds = 0;
};

struct Span {
  double start;
  double end;
  std::size_t step;
};

struct Timeline {
  std::vector<Step> steps; ///< In order of first appearance.
  std::vector<Span> spans;
  std::set<std::int64_t> processes;
};

struct Section {
  const char* title;
  const char* cause;
  Rank lowest;
  Rank highest;
};

constexpr std::array kSections{
    Section{"compile chain", "compiling", Rank::Compiling, Rank::Compiling},
    Section{"submit chain: dispatch", "dispatch", Rank::Waiting, Rank::Dispatching},
    Section{"submit chain: device", "the device's own work", Rank::Executing, Rank::Executing},
};

Rank rankOf(const std::string& chain, const std::string& step) {
  if (chain == "compile")
    return Rank::Compiling;
  if (step == "execute")
    return Rank::Executing;
  return step == "wait" ? Rank::Waiting : Rank::Dispatching;
}

void addSpan(const nlohmann::json& event, Timeline& timeline) {
  const std::string name = event.at("name");
  const Rank rank = rankOf(event.at("cat"), name);
  auto step = std::ranges::find_if(
      timeline.steps, [&](const Step& known) { return known.rank == rank && known.name == name; });
  if (step == timeline.steps.end())
    step = timeline.steps.insert(step, {name, rank});
  ++step->count;
  const double start = event.at("ts");
  timeline.spans.push_back({start, start + event.at("dur").get<double>(),
                            static_cast<std::size_t>(step - timeline.steps.begin())});
  timeline.processes.insert(event.at("pid").get<std::int64_t>());
}

/// Drops each event once it is read, as a trace may hold millions.
Timeline readTimeline(std::string_view trace) {
  using Json = nlohmann::json;
  constexpr int kEventDepth = 2;
  Timeline timeline;
  try {
    std::ignore = Json::parse(trace, [&](int depth, Json::parse_event_t what, const Json& event) {
      if (depth != kEventDepth || what != Json::parse_event_t::object_end)
        return true;
      if (event.at("ph") == "X")
        addSpan(event, timeline);
      return false;
    });
  } catch (const Json::exception& error) {
    throw Error(ErrorKind::InvalidBinary, fmt::format("the trace is damaged: {}", error.what()));
  }
  return timeline;
}

void shareOutTime(Timeline& timeline) {
  std::vector<Span>& spans = timeline.spans;
  std::ranges::sort(spans, {}, [](const Span& span) { return std::pair(span.start, -span.end); });
  std::vector<std::pair<double, std::size_t>> edges;
  for (std::size_t index = 0; index < spans.size(); ++index)
    edges.insert(edges.end(), {{spans[index].start, index}, {spans[index].end, index}});
  std::ranges::sort(edges);

  // Within a rank the latest start wins, which is the innermost of nested spans.
  std::map<std::pair<Rank, std::size_t>, Step*> open;
  double previous = 0;
  for (const auto& [time, index] : edges) {
    if (!open.empty())
      open.rbegin()->second->microseconds += time - previous;
    previous = time;
    Step& step = timeline.steps[spans[index].step];
    if (const auto [entry, opens] = open.try_emplace({step.rank, index}, &step); !opens)
      open.erase(entry);
  }
}

std::string tabulate(const Timeline& timeline, double elapsed) {
  const auto row = [&](std::string_view label, std::string_view count, double microseconds) {
    return fmt::format("{:<26}{:>9}{:>13.3f}{:>7.1f}%\n", label, count, microseconds / 1e3,
                       100 * microseconds / elapsed);
  };

  std::string table = fmt::format("{:<26}{:>9}{:>13}{:>8}\n", "", "count", "time (ms)", "share");
  std::pair<double, const char*> largest{-1, ""};
  double inside = 0;
  for (const Section& section : kSections) {
    std::string rows;
    double total = 0;
    for (const Step& step : timeline.steps) {
      if (step.rank < section.lowest || step.rank > section.highest)
        continue;
      rows += row("  " + step.name, std::to_string(step.count), step.microseconds);
      total += step.microseconds;
    }
    table += row(section.title, "", total) + rows;
    inside += total;
    if (total > largest.first)
      largest = {total, section.cause};
  }
  table += row("outside Crosswarp", "", std::max(elapsed - inside, 0.0));
  table += row("total", "", elapsed);
  const std::size_t processes = timeline.processes.size();
  return table + fmt::format("\nOf the {:.3f} ms in Crosswarp, in {} process{}, the largest part "
                             "was {}.\n",
                             inside / 1e3, processes, processes == 1 ? "" : "es", largest.second);
}

} // namespace

std::string summariseTrace(std::string_view trace, std::int64_t elapsedNanoseconds) {
  Timeline timeline = readTimeline(trace);
  if (timeline.spans.empty())
    return "The program neither compiled nor submitted anything through Crosswarp.\n";
  shareOutTime(timeline);
  return tabulate(timeline, static_cast<double>(elapsedNanoseconds) / 1e3);
}

} // namespace cw::tools
