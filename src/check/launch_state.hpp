// The checker's view of the launch that is running.
#pragma once

#include "check/buffers.hpp"
#include "check/launch.hpp"
#include "check/turns.hpp"
#include "ir/image_format.hpp"

#include <chrono>
#include <list>

namespace cw::check {

/// A buffer, or one group's copy of a variable or of a work-group argument.
struct Region {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::shared_ptr<Block> block;
  const Root* root = nullptr; ///< One that points into it, if any does.
  std::uint8_t space = ir::kGlobalSpaceBit;
  bool isReadOnly = false;
  std::optional<Shadow> shadow; ///< Absent if the launch cannot write here.
  std::optional<WrittenBytes> ownWritten;

  /// Of a buffer, for each Touch: the bytes, and the first site.
  struct Touched {
    ByteSet bytes;
    std::uint32_t site = 0;
  };
  std::vector<Touched> touched;

  void touch(Touch how, std::uint64_t offset, std::uint64_t count, std::uint32_t site) {
    if (!block)
      return;
    Touched& those = touched[static_cast<unsigned>(how)];
    if (those.bytes.empty())
      those.site = site;
    those.bytes.add(offset, count);
  }

  WrittenBytes& written() { return block ? block->written : *ownWritten; }
};

/// What may be reached from a Root.
struct View {
  const Root* root = nullptr;
  Region* region = nullptr; ///< Null if it points to no memory that we know.
  std::uint64_t origin = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  ir::Handle image = 0; ///< Its first level begins at `origin`.

  [[nodiscard]] const ir::ImageDescriptor& descriptor() const {
    return *reinterpret_cast<const ir::ImageDescriptor*>(image & ir::kDescriptorMask);
  }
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
  bool rewrites = false;  ///< Its last atomic or volatile store was of the value that was there.
  std::uint32_t site = 0; ///< Where it waits.
  std::uint32_t members = 0;
  Knowledge known = 0;
  std::array<Knowledge, 2> lastAcquired{};
  Release release;
  std::uint64_t lastTested = 0; ///< The address of a volatile read.
};

struct LaunchState;

struct Group {
  LaunchState* launch = nullptr;
  std::uint32_t first = 0; ///< The id of its first work-item.
  std::vector<Item> items;
  std::size_t unfinished = 0;
  std::vector<View> views; ///< For each Root.
  std::list<Region> regions;

  /// The time of the last barrier of any kind (0), and that ordered each space (by its bit).
  std::array<Time, ir::kImageSpaceBit + 1> barrierTime{};
  Knowledge known = 0;
  Release release;
  std::unordered_map<std::uint64_t, Knowledge> published; ///< By the address of an atomic.
};

/// An access, for a report.
struct Access {
  Item& item;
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
  bool isOutsideImage = false; ///< What is read now will be discarded.
  /// In bytes, for words that need over four records and for the history. Each buffer adds to it.
  std::int64_t allowance = std::int64_t{32} << 20;
  bool hasForgotten = false; ///< Some record, for want of that allowance.

  Time now = 0;
  History history;
  /// What was made later is known only to the groups that run now.
  std::size_t historyInUse = History::kSizeWhenEmpty;
  std::unordered_map<std::uint64_t, Knowledge> published;
  Time historyBegins = 0;       ///< What came before is forgotten, for want of the allowance.
  bool hasAssumedOrder = false; ///< Of an access from then.

  // Rounds of loops that may be waits: all, those since memory changed, and those since a work-item
  // last showed that it can go on by itself.
  std::uint64_t rounds = 0;
  std::uint64_t idleRounds = 0;
  std::uint64_t stuckRounds = 0;
  std::chrono::steady_clock::time_point lastHope;

  std::map<std::tuple<Kind, std::uint32_t, std::uint32_t>, Finding> findings;
  std::chrono::steady_clock::time_point lastPublished = std::chrono::steady_clock::now();

  [[nodiscard]] std::uint32_t groupSize() const {
    return grid.group[0] * grid.group[1] * grid.group[2];
  }

  void noteChange() { idleRounds = stuckRounds = 0; }

  /// Counts a finding about two sites. Returns it if it is the first, to be described.
  Finding* add(Kind kind, std::uint32_t site, std::uint32_t otherSite = 0);
};

Region& regionOf(LaunchState& launch, Block& block);

/// A long launch reports as it goes, since the user may not wait for its end.
void publishIfDue(LaunchState& launch);

/// Counts a round of a loop that reads what others may change, and may let them run.
void goRound(Item& item, std::uint32_t site, bool isEndless);

/// For an access that has passed its checks. It has no region if it is private or was refused.
View viewOfCheckedAccess(Group& group, const Site& site, std::uint64_t address);

/// Compares an access with the earlier ones, and remembers it. `data` is what it will write, or
/// null. One that `hasAcquired` a release there comes after the atomic writes that carried it.
void findRaces(const Access& access, bool isAtomic, const void* data, bool hasAcquired = false);

/// Calls `visit` for each part of an access whose value is used.
template <class Visit>
void forEachUsedPart(const Access& access, const Site& site, const Visit& visit) {
  if (site.componentBytes == 0) {
    visit(access);
    return;
  }
  Access part = access;
  part.size = site.componentBytes;
  for (std::uint32_t rest = site.usedComponents; rest != 0; rest >>= 1, part.address += part.size)
    if ((rest & 1) != 0)
      visit(part);
}

/// "tile[3][5]", "points[7].mass" or "texel (1,2) of picture".
std::string nameOfPlace(const Access& access);

// The words of the reports, in findings.cpp.
const char* eventCallsOf(Language language);
void reportRace(const Access& access, const Record& earlier, bool isAtomic, bool sameValue);
void reportAccess(Kind kind, const Access& access);
void reportDivergence(const Item& waiting, const Item& absent);
void reportWrongMask(const Item& caller, const Item& other);
void reportDeadlock(const Item& item, std::uint32_t site);

} // namespace cw::check
