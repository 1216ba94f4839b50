// The variants of one kernel on one device, and the policy for making more.
//
// A launch waits for the compiler only if no variant can run it. The first gets the variant for the
// facts at hand. Later misses get weaker ones and at last the generic one, so they stop. Stronger
// variants, which also fold the scalars and the grid size that stay the same, are compiled in the
// background once the launches that they would have served have run for longer than that takes.
#pragma once

#include "runtime/facts.hpp"

#include <atomic>
#include <deque>
#include <mutex>

namespace cw::runtime {

struct Variant {
  ir::LaunchFacts facts;
  std::unique_ptr<LoadedKernel> loaded;
  std::atomic<std::int64_t> recentNanoseconds = 0; ///< Of the last launch that was timed.
};

class VariantSet : public std::enable_shared_from_this<VariantSet> {
public:
  static constexpr std::size_t kMaxWaits = 4;
  static constexpr std::size_t kMaxUpgrades = 8;

  VariantSet(std::shared_ptr<const ir::Program> code, const ir::KernelInfo& kernel, Device& device);

  struct Choice {
    std::shared_ptr<Variant> variant; ///< Keeps the whole set alive.
    bool wantsTime;                   ///< The launch should be timed, to set recentNanoseconds.
  };

  /// `facts` are from factsOf(), and `arguments` is the argument block.
  Choice choose(const ir::LaunchFacts& facts, const ir::GridSize& gridSize, ByteView arguments);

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

  [[nodiscard]] std::string cacheKey(const ir::LaunchFacts& facts) const;
  [[nodiscard]] std::optional<Bytes> fetch(const ir::LaunchFacts& facts) const;
  Bytes compile(const ir::LaunchFacts& facts);
  Variant& add(const ir::LaunchFacts& facts, ByteView compiled);

  std::shared_ptr<const ir::Program> code_;
  const ir::KernelInfo& kernel_;
  Device& device_;
  std::atomic<std::int64_t> compileNanoseconds_;

  mutable std::mutex mutex_;
  std::deque<Variant> variants_;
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
