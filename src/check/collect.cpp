#include "check/collect.hpp"

#include "check/log.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

namespace cw::check {
namespace {

struct Collection {
  std::mutex turn;
  std::mutex mutex;
  std::optional<std::vector<Fault>> faults; ///< Absent while nobody collects.
};

Collection& collection() {
  static Collection instance;
  return instance;
}

} // namespace

std::vector<Fault> collectFaults(const std::function<void()>& work) {
  Collection& all = collection();
  const std::scoped_lock turn(all.turn);
  std::unique_lock lock(all.mutex);
  all.faults.emplace();
  lock.unlock();
  work();
  lock.lock();
  return *std::exchange(all.faults, std::nullopt);
}

void offerFault(const Finding& finding, std::string (*describe)(const Finding&)) {
  Collection& all = collection();
  const std::scoped_lock lock(all.mutex);
  if (!all.faults)
    return;
  // A long launch reports the same fault every few seconds.
  std::string text = describe(finding);
  if (std::ranges::count(*all.faults, text, &Fault::text) == 0)
    all.faults->push_back({infoOf(finding.kind).name, finding, std::move(text)});
}

} // namespace cw::check
