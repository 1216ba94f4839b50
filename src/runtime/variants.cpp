#include "runtime/variants.hpp"

#include "runtime/background_thread.hpp"
#include "support/disk_cache.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <shared_mutex>
#include <utility>

namespace cw::runtime {
namespace {

/// Until a compilation has been timed, as when every variant came from the disk cache.
constexpr std::int64_t kAssumedCompileNanoseconds = 50'000'000;
/// On the CPU the compiler takes a core from the kernels, and a variant saves only part of their
/// time.
constexpr std::int64_t kPayback = 4;
/// About what fetching and loading a variant costs, times kPayback.
constexpr std::int64_t kCacheWorthNanoseconds = 2'000'000;

/// A value that has changed more often is a counter or the like, and is never folded again.
constexpr unsigned kMaxChanges = 4;
constexpr std::size_t kMaxWishes = 8;
constexpr std::uint64_t kTimingInterval = 64;

bool isIntegerScalar(const ir::ArgumentInfo& argument) {
  return argument.kind == ir::ArgumentKind::Value &&
         argument.type.kind == ir::DataType::Kind::Numbers && argument.type.count == 1 &&
         argument.type.scalar <= ir::ScalarKind::U64 && argument.size <= sizeof(std::uint64_t);
}

/// Ranks the variants that can run one launch, by what usually matters most.
auto strengthOf(const ir::LaunchFacts& facts) {
  return std::tuple(facts.groupSize.has_value(), facts.smallGrid, facts.smallBuffers,
                    facts.disjointBuffers, facts.scalars.size(), facts.gridSize.has_value(),
                    facts.rowMultiple, facts.bufferAlignment);
}

/// Held while a background thread is inside a GPU driver. exit() waits for that before it runs the
/// driver's own handlers, which were registered earlier.
std::shared_lock<std::shared_mutex> holdOffExit() {
  static std::shared_mutex inDriver;
  static const pid_t kProcess = [] {
    ::on_exit(
        [](int, void*) {
          if (::getpid() == kProcess)
            inDriver.lock();
        },
        nullptr);
    return ::getpid();
  }();
  return std::shared_lock(inDriver);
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
    : code_(std::move(code)), kernel_(kernel), device_(device),
      compileNanoseconds_(kAssumedCompileNanoseconds) {
  for (std::uint32_t index = 0; index < kernel.arguments.size(); ++index)
    if (isIntegerScalar(kernel.arguments[index]))
      scalars_.push_back({index, {}});
}

VariantSet::Choice VariantSet::choose(const ir::LaunchFacts& facts, const ir::GridSize& gridSize,
                                      ByteView arguments) {
  const std::scoped_lock lock(mutex_);
  if (finishedUpgrade_)
    adoptUpgrade();
  if (observe(facts, gridSize, arguments) || !current_) {
    current_ = bestVariant();
    if (!current_)
      current_ = &waitForVariant();
    currentWish_ = findWish();
  }
  const bool wantsTime = currentWish_ && upgrades_ < kMaxUpgrades && pursue(*currentWish_);
  return {{shared_from_this(), current_}, wantsTime};
}

std::vector<ir::LaunchFacts> VariantSet::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<ir::LaunchFacts> all;
  all.reserve(variants_.size());
  for (const Variant& variant : variants_)
    all.push_back(variant.facts);
  return all;
}

std::string VariantSet::explain() const {
  const std::scoped_lock lock(mutex_);
  return current_ ? fmt::format("variant: {}\n{}", describe(current_->facts),
                                current_->loaded->remarks())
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
  for (Variant& variant : variants_)
    if (implies(known, variant.facts) &&
        (!best || strengthOf(variant.facts) > strengthOf(best->facts)))
      best = &variant;
  return best;
}

Variant& VariantSet::waitForVariant() {
  ir::LaunchFacts facts = waits_ + 1 < kMaxWaits ? lastFacts_ : ir::LaunchFacts{};
  // What has failed to hold once is likely to vary again.
  for (const Variant& earlier : variants_) {
    if (facts.rowMultiple < earlier.facts.rowMultiple)
      facts.rowMultiple = 1;
    if (facts.bufferAlignment < earlier.facts.bufferAlignment)
      facts.bufferAlignment = 1;
  }
  facts = device_.usefulFacts(kernel_, facts);

  Variant* variant = nullptr;
  if (const std::optional<Bytes> cached = fetch(facts)) {
    try {
      variant = &add(facts, *cached);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): a stale entry is only a miss
    }
  }
  if (!variant)
    variant = &add(facts, compile(facts));
  ++waits_;
  return *variant;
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

/// Charges one launch to `wish`. Timing costs a GPU something, so only samples are asked for.
bool VariantSet::pursue(Wish& wish) {
  wish.nanosecondsSpent += current_->recentNanoseconds;
  const bool onHost =
      device_.properties().kind == DeviceKind::Cpu || device_.properties().isSoftware;
  const std::int64_t payback = onHost ? kPayback : 1;
  const bool paidFor = wish.nanosecondsSpent >= payback * compileNanoseconds_;
  if (!upgrading_ &&
      (paidFor || (!wish.soughtInCache && wish.nanosecondsSpent >= kCacheWorthNanoseconds))) {
    upgradeInBackground(wish.facts, paidFor);
    wish.soughtInCache = true;
  }
  ++wish.launches;
  return std::has_single_bit(wish.launches) || wish.launches % kTimingInterval == 0;
}

void VariantSet::upgradeInBackground(const ir::LaunchFacts& facts, bool mayCompile) {
  startBackgroundThread("crosswarp-build", [this, self = shared_from_this(), facts, mayCompile] {
    std::optional<Bytes> compiled;
    bool failed = false;
    try {
      const auto hold =
          device_.usesHostMemory() ? std::shared_lock<std::shared_mutex>() : holdOffExit();
      compiled = fetch(facts);
      if (!compiled && mayCompile)
        compiled = compile(facts);
    } catch (const std::exception& error) {
      trace::Span(trace::Chain::Compile, "give up", kernel_.name).note("error", error.what());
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
    add(upgrade.facts, upgrade.compiled);
    ++upgrades_;
  } catch (const Error& error) {
    trace::Span(trace::Chain::Compile, "give up", kernel_.name).note("error", error.what());
    upgrades_ = kMaxUpgrades;
  }
}

/// The digest covers only the code, so the key adds what KernelInfo alone tells a back end.
std::string VariantSet::cacheKey(const ir::LaunchFacts& facts) const {
  std::string key = fmt::format(
      "variant\n{}\n{}\n{}\n{}\n{} {} {}\n", code_->digest, kernel_.name, describe(facts),
      device_.compilerKey(), fmt::join(kernel_.requiredGroupSize.value_or(ir::GroupSize{}), "x"),
      kernel_.requiredSubgroupSize.value_or(0), kernel_.allowsRaggedGroups);
  for (const ir::ArgumentInfo& argument : kernel_.arguments)
    key += fmt::format("{} {} {} {} {}\n", static_cast<int>(argument.space), argument.offset,
                       argument.isConst, argument.isRestrict, argument.isVolatile);
  return key;
}

std::optional<Bytes> VariantSet::fetch(const ir::LaunchFacts& facts) const {
  std::optional<Bytes> cached = diskCache().get(cacheKey(facts));
  if (cached)
    trace::Span(trace::Chain::Compile, "cache hit", kernel_.name).note("variant", describe(facts));
  return cached;
}

Bytes VariantSet::compile(const ir::LaunchFacts& facts) {
  trace::Span span(trace::Chain::Compile, "build variant", kernel_.name);
  span.note("device", device_.properties().id);
  span.note("variant", describe(facts));
  const std::int64_t start = trace::now();
  Bytes compiled = device_.compile(*code_, kernel_, facts);
  compileNanoseconds_ = trace::now() - start;
  diskCache().put(cacheKey(facts), compiled);
  return compiled;
}

Variant& VariantSet::add(const ir::LaunchFacts& facts, ByteView compiled) {
  std::unique_ptr<LoadedKernel> loaded = device_.load(kernel_, facts, compiled);
  Variant& variant = variants_.emplace_back();
  variant.facts = facts;
  variant.loaded = std::move(loaded);
  return variant;
}

} // namespace cw::runtime
