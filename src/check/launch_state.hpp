// The checker's view of the launch that is running.
#pragma once

#include "check/buffers.hpp"
#include "check/launch.hpp"
#include "check/turns.hpp"

#include <chrono>
#include <list>

namespace cw::check {

/// A buffer, or one group's copy of a variable or of a work-group argument.
struct Region {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  Block* block = nullptr;
  const Root* root = nullptr; ///< One that points into it, if any does.
  std::uint8_t space = ir::kGlobalSpaceBit;
  bool isReadOnly = false;
  std::optional<Shadow> shadow; ///< Absent if the launch cannot write here.
  std::optional<WrittenBytes> ownWritten;

  /// The first offset that was read (0) or written (1), and the one after the last.
  std::array<std::uint64_t, 2> lowest{~0ULL, ~0ULL};
  std::array<std::uint64_t, 2> highest{};

  WrittenBytes& written() { return block ? block->written : *ownWritten; }
};

/// What may be reached from a Root.
struct View {
  const Root* root = nullptr;
  Region* region = nullptr; ///< Null if it points to no memory that we know.
  std::uint64_t origin = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// What a fence has made ready for the next atomic write to publish.
struct Release {
  Knowledge toGroup = 0;
  Knowledge toDevice = 0;
};

enum class Waiting : std::uint8_t { No, AtBarrier, AtMeeting, Finished };

struct Group;

struct Item {
  Group* group = nullptr;
  std::uint32_t id = 0;
  Waiting waiting = Waiting::No;
  bool hasFenced = false; ///< Since its last barrier.
  std::uint32_t site = 0; ///< Where it waits.
  std::uint32_t members = 0;
  Knowledge known = 0;
  std::array<Knowledge, 2> lastAcquired{};
  Release release;
  std::array<std::uint64_t, 4> lastPolled{};
};

struct LaunchState;

struct Group {
  LaunchState* launch = nullptr;
  std::uint32_t first = 0; ///< The id of its first work-item.
  std::vector<Item> items;
  std::size_t unfinished = 0;
  std::vector<View> views; ///< For each Root.
  std::list<Region> regions;

  /// The time of the last barrier of any kind (0), and that ordered each space (1 and 2).
  std::array<Time, 3> barrierTime{};
  Time barrierAtLastPoll = 0;
  Knowledge known = 0;
  Release release;
  std::unordered_map<std::uint64_t, Knowledge> published; ///< By the address of an atomic.
};

/// An access, for a report.
struct Access {
  const Item& item;
  std::uint32_t site;
  std::uint64_t address;
  std::uint64_t size;
  const View& view;
};

struct LaunchState {
  const CheckedCode& code;
  const ir::Grid& grid;
  Command& command;
  void (*abandon)();
  Turns turns;

  std::map<std::uint64_t, Group> groups; ///< Those that have begun and not ended.
  std::map<const Block*, Region> buffers;
  Group* newestGroup = nullptr;
  std::vector<std::byte> scratch;
  /// In bytes, for words that need over four records. Each buffer adds to it.
  std::int64_t overflowAllowance = std::int64_t{32} << 20;
  bool hasForgotten = false; ///< Some record, for want of that allowance.

  Time now = 0;
  History history;
  std::size_t historyInUse = 1; ///< What was made later is known only to the groups that run now.
  std::unordered_map<std::uint64_t, Knowledge> published;
  std::array<std::uint64_t, 3> idlePolls{}; ///< By address space.

  std::map<std::tuple<Kind, std::uint32_t, std::uint32_t>, Finding> findings;
  std::chrono::steady_clock::time_point lastPublished = std::chrono::steady_clock::now();

  [[nodiscard]] std::uint32_t groupSize() const {
    return grid.group[0] * grid.group[1] * grid.group[2];
  }

  /// Counts a finding about two sites. Returns it if it is the first, to be described.
  Finding* add(Kind kind, std::uint32_t site, std::uint32_t otherSite = 0);
};

Region& regionOf(LaunchState& launch, Block& block);

/// For an access that has passed its checks. It has no region if it is private or was refused.
View viewOfCheckedAccess(Group& group, const Site& site, std::uint64_t address);

/// Compares an access with the earlier ones, and remembers it. `data` is what it will write, or
/// null. One that `hasAcquired` a release there comes after the atomic writes that carried it.
void findRaces(const Access& access, bool isAtomic, const void* data, bool hasAcquired = false);

// The words of the reports, in findings.cpp.
void reportRace(const Access& access, const Record& earlier, bool isAtomic, bool sameValue);
void reportAccess(Kind kind, const Access& access);
void reportDivergence(const Item& waiting, const Item& absent);
void reportWrongMask(const Item& caller, const Item& other);
void reportDeadlock(const Item& item, std::uint32_t site);

} // namespace cw::check
