// The variants of one kernel on one device, and the policy for making more.
//
// A launch waits for the compiler only if no variant can run it at a fair speed. The first gets the
// variant for the facts at hand. Later misses get weaker ones and at last the generic one, so they
// stop. Stronger variants, which also fold the scalars and the grid size that stay the same, are
// compiled in the background once the launches that they would have served have run for long enough
// to pay for that. On a GPU, the tuner then takes over.
#pragma once

#include "runtime/facts.hpp"
#include "runtime/tuner.hpp"

#include <mutex>

namespace cw::runtime {

class VariantSet : public std::enable_shared_from_this<VariantSet> {
public:
  static constexpr std::size_t kMaxWaits = 4;
  static constexpr std::size_t kMaxUpgrades = 8;

  VariantSet(std::shared_ptr<const ir::Program> code, const ir::KernelInfo& kernel, Device& device);

  struct Choice {
    std::shared_ptr<Variant> variant; ///< Keeps the whole set alive.
    bool wantsTime;                   ///< The launch should be timed, for Variant::times.
  };

  /// `facts` are from factsOf(). The caller applies the variant's coarsening to `launch`.
  Choice choose(const ir::LaunchFacts& facts, const LaunchWork& launch);

  /// The facts of each variant so far, oldest first.
  [[nodiscard]] std::vector<ir::LaunchFacts> list() const;

  /// The facts of the variant that ran last, and the compiler's remarks on it, in lines.
  [[nodiscard]] std::string explain() const;

private:
  /// The history of something that might be folded.
  template <class T>
  struct Watched {
    T value{};
    unsigned changes = 0; ///< Counting the first value.
    bool repeated = false;

    /// Returns true if this changes anything.
    bool observe(const T& seen);
    [[nodiscard]] bool isSteady() const;
  };

  /// A variant that would be better than the one in use.
  struct Wish {
    ir::LaunchFacts facts;
    std::int64_t nanosecondsSpent = 0;
    std::uint64_t launches = 0;
    bool soughtInCache = false;
  };

  struct Upgrade {
    ir::LaunchFacts facts;
    Bytes compiled;
  };

  bool observe(const ir::LaunchFacts& facts, const ir::GridSize& gridSize, ByteView arguments);
  [[nodiscard]] ir::LaunchFacts knownFacts(bool onlySteady) const;
  [[nodiscard]] Variant* bestVariant();
  Variant& waitForVariant();
  [[nodiscard]] Wish* findWish();
  bool pursue(Wish& wish);
  void upgradeInBackground(const ir::LaunchFacts& facts, bool mayCompile);
  void adoptUpgrade();

  VariantBuilder builder_;
  const ir::KernelInfo& kernel_;
  Device& device_;

  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Variant>> variants_;
  Tuner tuner_{builder_};
  const Variant* last_ = nullptr;
  std::size_t waits_ = 0;

  ir::LaunchFacts lastFacts_;
  Watched<ir::GridSize> gridSize_;
  std::vector<std::pair<std::uint32_t, Watched<std::uint64_t>>> scalars_;
  Variant* current_ = nullptr; ///< For a launch like the last one, as is `currentWish_`.
  Wish* currentWish_ = nullptr;

  std::vector<Wish> wishes_;
  std::size_t upgrades_ = 0;
  bool upgrading_ = false;
  std::optional<Upgrade> finishedUpgrade_;
};

} // namespace cw::runtime
