#include "api/metal/executor.hpp"

#include "check/report.hpp"

namespace cw::metal {
namespace {

constexpr const char* kInConcurrentEncoder =
    "in a concurrent encoder, call memoryBarrier(MTL::BarrierScopeBuffers) between dispatches that "
    "depend on each other; between encoders, an untracked resource needs an MTL::Fence";
constexpr const char* kBetweenEncoders =
    "an untracked resource needs updateFence() in the earlier encoder and waitForFence() in the "
    "later one; between queues, any resource needs encodeSignalEvent() and encodeWait()";

/// Each command joins a chain whose last
/// command it follows, or starts another. Needs check::commandMutex().
std::uint64_t joinChain(check::Clock& clock) {
  constexpr std::uint64_t kFirstChain = std::uint64_t{1} << 32;
  static auto* const lengths = new check::Clock;
  std::uint64_t chain = kFirstChain + lengths->size();
  for (const auto& [candidate, position] : clock)
    if (candidate >= kFirstChain && lengths->at(candidate) == position)
      chain = candidate;
  clock[chain] = ++(*lengths)[chain];
  return chain;
}

/// While it lives, it is the checker's place for what this thread enqueues.
class Placed {
public:
  explicit Placed(check::Command place) : place_(std::move(place)) {
    check::placeOnThisThread() = &place_;
  }
  ~Placed() { check::placeOnThisThread() = nullptr; }
  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;

private:
  check::Command place_;
};

runtime::Place hostPlace(const Storage& storage, std::uint64_t offset) {
  return storage.mirror ? runtime::Place(storage.mirror, offset)
                        : runtime::Place(storage.host, offset);
}

} // namespace

void Executor::beginEncoder(bool isConcurrent) {
  isConcurrent_ = isConcurrent;
  before_ = encoder_ = floor_;
}

void Executor::endEncoder() {
  const std::scoped_lock lock(check::commandMutex());
  for (const Access& access : std::exchange(tracked_, {})) {
    auto& [writers, users] = access.storage->history[this];
    check::join(users, encoder_);
    if (access.writes)
      check::join(writers, encoder_);
  }
  check::join(encoder_, before_);
  for (check::Clock* fence : std::exchange(fences_, {}))
    check::join(*fence, encoder_);
}

check::Command Executor::placeOf(std::span<const Access> accesses) {
  if (!check::enabled())
    return {};
  const std::scoped_lock lock(check::commandMutex());
  for (const Access& access : accesses)
    if ((access.storage->options & MTL::ResourceHazardTrackingModeUntracked) == 0) {
      const auto& [writers, users] = access.storage->history[this];
      check::join(before_, access.writes ? users : writers);
      tracked_.push_back(access);
    }
  check::Command place;
  place.clock = before_;
  place.chain = joinChain(place.clock);
  place.advice = isConcurrent_ ? kInConcurrentEncoder : kBetweenEncoders;
  check::join(encoder_, place.clock);
  check::join(all_, place.clock);
  if (!isConcurrent_)
    before_ = place.clock;
  return place;
}

void Executor::send(const Access& access) {
  const Storage& storage = *access.storage;
  const Span wanted{access.offset, std::min(access.end, storage.memory.size())};
  if (wanted.begin >= wanted.end)
    return;
  auto& [sent, written] = moved_[access.storage];
  if (sent.end == 0)
    sent = {wanted.begin, wanted.begin};
  for (const auto [begin, end] : {Span{wanted.begin, sent.begin}, Span{sent.end, wanted.end}})
    if (begin < end)
      queue_.copy(hostPlace(storage, begin), {storage.memory, begin}, {end - begin});
  sent = {std::min(sent.begin, wanted.begin), std::max(sent.end, wanted.end)};
  if (access.writes)
    written = {std::min(written.begin, wanted.begin), std::max(written.end, wanted.end)};
}

void Executor::run(std::span<const Access> accesses,
                   const std::function<void(runtime::Queue&)>& command) {
  const Placed ours({});
  for (const Access& access : accesses)
    if (access.storage->isMirrored)
      send(access);
  const Placed theirs(placeOf(accesses));
  command(queue_);
}

const check::Clock& Executor::drain() {
  const Placed ours({});
  const std::map<StoragePtr, Moved> moved = std::exchange(moved_, {});
  for (const auto& [storage, parts] : moved)
    if (const auto [begin, end] = parts.written; begin < end)
      queue_.copy({storage->memory, begin}, hostPlace(*storage, begin), {end - begin});
  queue_.finish();
  check::join(all_, floor_);
  return all_;
}

} // namespace cw::metal
