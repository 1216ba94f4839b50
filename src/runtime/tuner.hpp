// Chooses how to coarsen a kernel on a GPU, by timing the program's own launches.
//
// A variant that knows its grid holds one contest. Its rivals are the variant that came before it,
// since constants can mislead the driver, and a few coarsened ones, compiled in the background.
// The next launches then go to each contestant in turn, and the fastest gets all later
// ones. No launch runs twice, and all give the same bits. The disk cache remembers the winner.
#pragma once

#include "runtime/stream.hpp"
#include "runtime/variant_builder.hpp"

#include <list>

namespace cw::runtime {

/// The ways that are worth timing. `shape` holds the launch's work-group arguments, and no kind.
std::vector<ir::Coarsening> promisingCoarsenings(const ir::KernelInfo& kernel, const ir::Grid& grid,
                                                 const DeviceProperties& device,
                                                 const ir::Coarsening& shape);

/// Every way, with a few factors.
std::vector<ir::Coarsening> possibleCoarsenings(const ir::KernelInfo& kernel, const ir::Grid& grid,
                                                const DeviceProperties& device,
                                                const ir::Coarsening& shape);

struct Trial {
  Variant* variant = nullptr;
  bool wantsTime = false;
};

/// Its owner serialises the calls.
class Tuner {
public:
  /// Throws ErrorKind::InvalidArgument if CROSSWARP_COARSEN is wrong.
  explicit Tuner(VariantBuilder& builder);

  /// For a launch that `plain` could run. `owner` keeps this and the builder alive.
  Trial choose(Variant& plain, std::span<const std::unique_ptr<Variant>> others,
               const LaunchWork& launch, const std::weak_ptr<void>& owner);

  /// Whether CROSSWARP_COARSEN asks for force() in place of choose().
  [[nodiscard]] bool isForced() const { return seed_.has_value(); }

  /// Any coarsened variant that can be built, whatever its speed, or else `plain`.
  Variant& force(Variant& plain, ir::LaunchFacts facts, const LaunchWork& launch);

  /// The contestants of the last contest with their times, in lines.
  [[nodiscard]] std::string remarks() const;

private:
  enum class Stage : std::uint8_t { Measuring, Compiling, Compiled, Racing, Decided };

  struct Entry {
    ir::LaunchFacts facts;
    Bytes compiled;
    Variant* variant = nullptr;
    std::uint64_t timesWanted = 0;
  };

  struct Contest {
    Variant* plain;
    ir::Coarsening shape;
    Variant* earlier = nullptr;
    std::atomic<Stage> stage = Stage::Measuring;
    /// While the stage is Compiling, these three belong to the background thread.
    std::vector<Entry> entries;
    std::string remarks;
    bool isRemembered = false;
    Variant* winner = plain;
    std::uint64_t launches = 0;
    unsigned rounds = 0;
  };

  void compileRivals(Contest& contest, const ir::Grid& grid);
  void startRace(Contest& contest);
  Trial race(Contest& contest);
  [[nodiscard]] std::string keyOf(const Contest& contest) const;

  VariantBuilder& builder_;
  bool isOff_;
  std::optional<std::uint64_t> seed_;
  std::list<Contest> contests_;
  /// Losers stay too: unloading one would wait for the GPU.
  std::vector<std::unique_ptr<Variant>> rivals_;
};

} // namespace cw::runtime
