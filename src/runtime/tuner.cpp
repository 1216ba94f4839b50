#include "runtime/tuner.hpp"

#include "ir/coarsening.hpp"
#include "runtime/background_thread.hpp"
#include "runtime/facts.hpp"
#include "runtime/kernel.hpp"
#include "support/disk_cache.hpp"
#include "support/settings.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <random>

namespace cw::runtime {
namespace {

/// A shorter launch is mostly overhead, and the GPU's clock cannot rank it.
constexpr std::int64_t kShortestNanoseconds = 10'000;
/// A longer one is timed well enough by two rounds.
constexpr std::int64_t kLongNanoseconds = 1'000'000;
/// A rival must beat the plain variant by more than noise.
constexpr double kHandicap = 1.02;
constexpr std::uint64_t kLaunchesToMeasure = 1000;
constexpr std::size_t kMaxContests = 8;
constexpr std::size_t kMaxForced = 64;

std::optional<std::uint64_t> seedIn(std::string_view text) {
  if (text.empty() || text == "off")
    return std::nullopt;
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seed);
  if (error != std::errc() || end != text.end())
    throw Error(ErrorKind::InvalidArgument,
                fmt::format("CROSSWARP_COARSEN is '{}', and must be off or a number", text));
  return seed;
}

ir::Coarsening shapeOf(const LaunchWork& launch) {
  return {.dynamicLocalBytes = static_cast<std::uint32_t>(alignLocal(launch.dynamicLocalBytes))};
}

bool knowsItsGrid(const ir::LaunchFacts& facts) {
  return facts.groupSize && facts.gridSize && facts.smallGrid;
}

} // namespace

Tuner::Tuner(VariantBuilder& builder)
    : builder_(builder),
      isOff_(settings().coarsen == "off" || builder.device().properties().runsOnHost()),
      seed_(seedIn(settings().coarsen)) {
  if (builder.device().properties().kind == DeviceKind::Cpu)
    seed_.reset();
}

Trial Tuner::choose(Variant& plain, std::span<const std::unique_ptr<Variant>> others,
                    const LaunchWork& launch, const std::weak_ptr<void>& owner) {
  if (isOff_ || !knowsItsGrid(plain.facts))
    return {&plain};
  const ir::Coarsening shape = shapeOf(launch);
  auto contest = std::ranges::find_if(
      contests_, [&](const Contest& each) { return each.plain == &plain && each.shape == shape; });
  if (contest == contests_.end()) {
    if (contests_.size() == kMaxContests)
      return {&plain};
    contest = contests_.emplace(contest, &plain, shape);
    for (const auto& other : others)
      if (other->facts.groupSize && !other->facts.gridSize && implies(plain.facts, other->facts))
        contest->earlier = other.get();
  }

  switch (contest->stage) {
  case Stage::Measuring:
    ++contest->launches;
    if (plain.times.last() < kShortestNanoseconds)
      return {&plain,
              contest->launches < kLaunchesToMeasure && plain.times.isDue(contest->launches)};
    contest->stage = Stage::Compiling;
    startBackgroundThread("crosswarp-tune",
                          [this, &contest = *contest, grid = launch.grid, alive = owner.lock()] {
                            compileRivals(contest, grid);
                            contest.stage = Stage::Compiled;
                          });
    [[fallthrough]];
  case Stage::Compiling:
    return {&plain};
  case Stage::Compiled:
    startRace(*contest);
    return choose(plain, others, launch, owner);
  case Stage::Racing:
    return race(*contest);
  case Stage::Decided:
    break;
  }
  return {contest->winner};
}

void Tuner::compileRivals(Contest& contest, const ir::Grid& grid) {
  const std::optional<Bytes> winner = diskCache().get(keyOf(contest));
  contest.isRemembered = winner.has_value();
  const auto competes = [&](const ir::LaunchFacts& facts) {
    return !winner || asText(*winner) == describe(facts);
  };
  if (contest.earlier && competes(contest.earlier->facts))
    contest.entries.push_back({.variant = contest.earlier});
  for (const ir::Coarsening& way : promisingCoarsenings(
           builder_.kernel(), grid, builder_.device().properties(), contest.shape)) {
    ir::LaunchFacts facts = contest.plain->facts;
    facts.coarsening = way;
    if (!competes(facts))
      continue;
    try {
      contest.entries.push_back({facts, *builder_.obtainInBackground(facts, /*mayCompile=*/true)});
    } catch (const std::exception& error) {
      builder_.giveUp(error);
      contest.remarks += fmt::format("not tried: {}, as {}\n", ir::describe(way), error.what());
    }
  }
}

void Tuner::startRace(Contest& contest) {
  for (Entry& entry : contest.entries) {
    if (entry.variant)
      continue;
    const Bytes compiled = std::move(entry.compiled);
    if (const std::optional<Error> error = attempt([&] {
          entry.variant = rivals_.emplace_back(builder_.load(entry.facts, compiled)).get();
        }))
      builder_.giveUp(*error);
  }
  std::erase_if(contest.entries, [](const Entry& entry) { return !entry.variant; });
  if (contest.isRemembered || contest.entries.empty()) {
    contest.winner = contest.entries.empty() ? contest.plain : contest.entries.front().variant;
    contest.stage = Stage::Decided;
    return;
  }
  contest.entries.push_back({.variant = contest.plain});
  contest.rounds = contest.plain->times.last() > kLongNanoseconds ? 2 : LaunchTimes::kKept;
  for (Entry& entry : contest.entries)
    entry.timesWanted = entry.variant->times.count() + contest.rounds;
  contest.launches = 0;
  contest.stage = Stage::Racing;
}

/// The host may be far ahead of the GPU, so the plain variant runs until the times have come in.
Trial Tuner::race(Contest& contest) {
  const std::vector<Entry>& entries = contest.entries;
  if (const std::uint64_t turn = contest.launches++; turn < entries.size() * contest.rounds)
    return {entries[turn % entries.size()].variant, /*wantsTime=*/true};
  if (std::ranges::any_of(entries, [](const Entry& each) {
        return each.variant->times.count() < each.timesWanted;
      }))
    return {contest.plain};

  const auto score = [&](const Entry& entry) {
    return entry.variant->times.median(contest.rounds) *
           (entry.variant == contest.plain ? 1 : kHandicap);
  };
  contest.winner = std::ranges::min_element(entries, {}, score)->variant;
  contest.stage = Stage::Decided;
  for (const Entry& entry : entries)
    contest.remarks +=
        fmt::format("{:.1f} us: {}\n", entry.variant->times.median(contest.rounds) / 1e3,
                    entry.facts.coarsening           ? ir::describe(entry.facts.coarsening)
                    : entry.variant == contest.plain ? "not coarsened"
                                                     : "the first variant");
  trace::Span(trace::Chain::Compile, "tune", builder_.kernel().name).note("times", contest.remarks);
  diskCache().put(keyOf(contest), asBytes(describe(contest.winner->facts)));
  return {contest.winner};
}

std::string Tuner::keyOf(const Contest& contest) const {
  return fmt::format("winner\n{}\n{}\n{}", builder_.device().properties().model,
                     contest.shape.dynamicLocalBytes, builder_.cacheKey(contest.plain->facts));
}

Variant& Tuner::force(Variant& plain, ir::LaunchFacts facts, const LaunchWork& launch) {
  facts.gridSize = launch.grid.size;
  facts = builder_.device().usefulFacts(builder_.kernel(), facts);
  if (!knowsItsGrid(facts))
    return plain;
  std::vector<ir::Coarsening> ways = possibleCoarsenings(
      builder_.kernel(), launch.grid, builder_.device().properties(), shapeOf(launch));
  std::mt19937_64 random(*seed_ ^ std::hash<std::string>()(builder_.cacheKey(facts)));
  std::ranges::shuffle(ways, random);
  // What forbids one way is likely to forbid the others of its kind.
  std::vector<ir::Coarsening::Kind> tried;
  for (const ir::Coarsening& way : ways) {
    if (std::ranges::count(tried, way.kind) != 0)
      continue;
    tried.push_back(way.kind);
    facts.coarsening = way;
    for (const auto& rival : rivals_)
      if (rival->facts == facts)
        return *rival;
    if (rivals_.size() >= kMaxForced)
      continue;
    try {
      return *rivals_.emplace_back(builder_.build(facts));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unsupported)
        throw;
      builder_.giveUp(error);
    }
  }
  return plain;
}

std::string Tuner::remarks() const {
  return contests_.empty() || contests_.back().stage != Stage::Decided ? ""
                                                                       : contests_.back().remarks;
}

} // namespace cw::runtime
