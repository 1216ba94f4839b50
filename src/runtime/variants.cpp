#include "runtime/variants.hpp"

#include "runtime/background_thread.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace cw::runtime {
namespace {

/// On the CPU the compiler takes a core from the kernels, and a variant saves only part of their
/// time. Beside a GPU it takes a core that is idle.
constexpr double kPaybackOnHost = 4;
constexpr double kPaybackOnGpu = 0.25;
/// About what fetching and loading a variant costs, times kPaybackOnHost.
constexpr std::int64_t kCacheWorthNanoseconds = 2'000'000;

/// A value that has changed more often is a counter or the like, and is never folded again.
constexpr unsigned kMaxChanges = 4;
constexpr std::size_t kMaxWishes = 8;

bool isIntegerScalar(const ir::ArgumentInfo& argument) {
  return argument.kind == ir::ArgumentKind::Value &&
         argument.type.kind == ir::DataType::Kind::Numbers && argument.type.count == 1 &&
         argument.type.scalar <= ir::ScalarKind::U64 && argument.size <= sizeof(std::uint64_t);
}

/// Ranks the variants that can run one launch, by what usually matters most.
auto strengthOf(const ir::LaunchFacts& facts) {
  return std::tuple(facts.groupSize.has_value(), facts.smallGrid, facts.smallBuffers,
                    facts.disjointBuffers, facts.scalars.size(), facts.gridSize.has_value(),
                    facts.tallGrid, facts.rowMultiple, facts.bufferAlignment);
}

} // namespace

template <class T>
bool VariantSet::Watched<T>::observe(const T& seen) {
  if (changes != 0 && seen == value)
    return !std::exchange(repeated, true);
  value = seen;
  changes = std::min(changes + 1, kMaxChanges + 1);
  repeated = false;
  return true;
}

template <class T>
bool VariantSet::Watched<T>::isSteady() const {
  return repeated && changes <= kMaxChanges;
}

VariantSet::VariantSet(std::shared_ptr<const ir::Program> code, const ir::KernelInfo& kernel,
                       Device& device)
    : builder_(std::move(code), kernel, device), kernel_(kernel), device_(device) {
  for (std::uint32_t index = 0; index < kernel.arguments.size(); ++index)
    if (isIntegerScalar(kernel.arguments[index]))
      scalars_.push_back({index, {}});
}

VariantSet::Choice VariantSet::choose(const ir::LaunchFacts& facts, const LaunchWork& launch) {
  const std::scoped_lock lock(mutex_);
  if (finishedUpgrade_)
    adoptUpgrade();
  if (observe(facts, launch.grid.size, launch.arguments) || !current_) {
    current_ = bestVariant();
    if (!current_)
      current_ = &waitForVariant();
    currentWish_ = findWish();
  }
  Trial trial{current_};
  if (tuner_.isForced())
    trial.variant = &tuner_.force(*current_, facts, launch);
  else if (currentWish_)
    trial.wantsTime = upgrades_ < kMaxUpgrades && pursue(*currentWish_);
  else
    trial = tuner_.choose(*current_, variants_, launch, weak_from_this());
  last_ = trial.variant;
  return {{shared_from_this(), trial.variant}, trial.wantsTime};
}

std::vector<ir::LaunchFacts> VariantSet::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<ir::LaunchFacts> all;
  all.reserve(variants_.size());
  for (const auto& variant : variants_)
    all.push_back(variant->facts);
  return all;
}

std::string VariantSet::explain() const {
  const std::scoped_lock lock(mutex_);
  return last_ ? fmt::format("variant: {}\n{}{}", describe(last_->facts), last_->loaded->remarks(),
                             tuner_.remarks())
               : "";
}

/// Returns true unless the choice for the last launch is also the one for this.
bool VariantSet::observe(const ir::LaunchFacts& facts, const ir::GridSize& gridSize,
                         ByteView arguments) {
  bool changed = std::exchange(lastFacts_, facts) != facts;
  changed |= gridSize_.observe(gridSize);
  for (auto& [index, scalar] : scalars_) {
    const ir::ArgumentInfo& argument = kernel_.arguments[index];
    std::uint64_t value = 0;
    std::memcpy(&value, &arguments[argument.offset], argument.size);
    changed |= scalar.observe(value);
  }
  return changed;
}

ir::LaunchFacts VariantSet::knownFacts(bool onlySteady) const {
  ir::LaunchFacts facts = lastFacts_;
  if (!onlySteady || gridSize_.isSteady())
    facts.gridSize = gridSize_.value;
  for (const auto& [index, scalar] : scalars_)
    if (!onlySteady || scalar.isSteady())
      facts.scalars[index] = scalar.value;
  return facts;
}

Variant* VariantSet::bestVariant() {
  const ir::LaunchFacts known = knownFacts(/*onlySteady=*/false);
  Variant* best = nullptr;
  for (const auto& variant : variants_)
    if (implies(known, variant->facts) && !device_.isFarSlower(kernel_, variant->facts, known) &&
        (!best || strengthOf(variant->facts) > strengthOf(best->facts)))
      best = variant.get();
  return best;
}

Variant& VariantSet::waitForVariant() {
  ir::LaunchFacts facts = waits_ + 1 < kMaxWaits ? lastFacts_ : ir::LaunchFacts{};
  // What has failed to hold once is likely to vary again.
  for (const auto& earlier : variants_) {
    if (facts.rowMultiple < earlier->facts.rowMultiple)
      facts.rowMultiple = 1;
    if (facts.bufferAlignment < earlier->facts.bufferAlignment)
      facts.bufferAlignment = 1;
  }
  variants_.push_back(builder_.build(device_.usefulFacts(kernel_, facts)));
  ++waits_;
  return *variants_.back();
}

VariantSet::Wish* VariantSet::findWish() {
  if (upgrades_ == kMaxUpgrades)
    return nullptr;
  ir::LaunchFacts wanted = device_.usefulFacts(kernel_, knownFacts(/*onlySteady=*/true));
  if (implies(current_->facts, wanted) || strengthOf(wanted) <= strengthOf(current_->facts))
    return nullptr;
  if (const auto known = std::ranges::find(wishes_, wanted, &Wish::facts); known != wishes_.end())
    return &*known;
  if (wishes_.size() == kMaxWishes)
    wishes_.erase(std::ranges::min_element(wishes_, {}, &Wish::nanosecondsSpent));
  return &wishes_.emplace_back(Wish{std::move(wanted)});
}

/// Charges one launch to `wish`. Returns whether to time it.
bool VariantSet::pursue(Wish& wish) {
  wish.nanosecondsSpent += current_->times.last();
  const double payback = device_.properties().runsOnHost() ? kPaybackOnHost : kPaybackOnGpu;
  const bool paidFor = wish.nanosecondsSpent >= payback * builder_.compileNanoseconds();
  if (!upgrading_ &&
      (paidFor || (!wish.soughtInCache && wish.nanosecondsSpent >= kCacheWorthNanoseconds))) {
    upgradeInBackground(wish.facts, paidFor);
    wish.soughtInCache = true;
  }
  return current_->times.isDue(++wish.launches);
}

void VariantSet::upgradeInBackground(const ir::LaunchFacts& facts, bool mayCompile) {
  startBackgroundThread("crosswarp-build", [this, self = shared_from_this(), facts, mayCompile] {
    std::optional<Bytes> compiled;
    bool failed = false;
    try {
      compiled = builder_.obtainInBackground(facts, mayCompile);
    } catch (const std::exception& error) {
      builder_.giveUp(error);
      failed = true;
    }
    const std::scoped_lock lock(mutex_);
    // The variant in use is correct, so a failure only ends the search for better ones.
    if (failed)
      upgrades_ = kMaxUpgrades;
    if (compiled)
      finishedUpgrade_ = {facts, std::move(*compiled)};
    upgrading_ = false;
  });
  upgrading_ = true;
}

void VariantSet::adoptUpgrade() {
  const Upgrade upgrade = *std::exchange(finishedUpgrade_, std::nullopt);
  current_ = nullptr;
  std::erase_if(wishes_, [&](const Wish& wish) { return wish.facts == upgrade.facts; });
  try {
    variants_.push_back(builder_.load(upgrade.facts, upgrade.compiled));
    ++upgrades_;
  } catch (const Error& error) {
    builder_.giveUp(error);
    upgrades_ = kMaxUpgrades;
  }
}

} // namespace cw::runtime
