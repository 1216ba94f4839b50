// Events and fences. A queue's commands run in order, so a fence matters only to the checker.
#include "api/metal/command_buffer.hpp"
#include "check/report.hpp"

#include <chrono>

namespace cw::metal {
namespace {

struct Fence final : MTL::Fence {
  explicit Fence(MTL::Device* device) { device_ = device; }

  check::Clock clock;
};

class Event final : public MTL::SharedEvent {
public:
  using Listener = std::function<void(MTL::SharedEvent*, std::uint64_t)>;

  explicit Event(MTL::Device* device) { device_ = device; }

  /// Only the host can lower the value.
  void signal(std::uint64_t value, const check::Clock& clock, bool isHost) {
    std::unique_lock lock(mutex_);
    value_ = isHost ? value : std::max(value, value_);
    if (check::enabled())
      check::join(clocks_[value], clock);
    changed_.notify_all();
    const std::multimap<std::uint64_t, Listener> due(listeners_.begin(),
                                                     listeners_.upper_bound(value_));
    listeners_.erase(listeners_.begin(), listeners_.upper_bound(value_));
    lock.unlock();
    for (const auto& [wanted, listener] : due) {
      seenByHost(clock);
      listener(this, wanted);
    }
  }

  /// What came before the signal that reached `value`, or nothing if none has in time.
  std::optional<check::Clock> wait(std::uint64_t value, std::uint64_t milliseconds) {
    constexpr std::uint64_t kForEver = std::uint64_t{1} << 40;
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, std::chrono::milliseconds(std::min(milliseconds, kForEver)),
                           [&] { return value_ >= value; }))
      return std::nullopt;
    const auto first = clocks_.lower_bound(value);
    return first == clocks_.end() ? check::Clock() : first->second;
  }

  void listen(std::uint64_t value, const Listener& listener) {
    std::unique_lock lock(mutex_);
    listeners_.emplace(value, listener);
    lock.unlock();
    signal(0, {}, /*isHost=*/false);
  }

  std::uint64_t value() {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

  static void seenByHost(const check::Clock& clock) {
    if (check::enabled())
      check::noteHostWaited(clock);
  }

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t value_ = 0;
  std::map<std::uint64_t, check::Clock> clocks_;
  std::multimap<std::uint64_t, Listener> listeners_;
};

const Encoder& encoderOf(const MTL::CommandEncoder* encoder) {
  return dynamic_cast<const Encoder&>(*encoder);
}

} // namespace

CW_OWN(Fence, Fence)
CW_OWN(Event, Event)

} // namespace cw::metal

namespace MTL {
using cw::metal::encoderOf;
using cw::metal::Executor;
using cw::metal::own;

Fence* Device::newFence() {
  return new cw::metal::Fence(this);
}

SharedEvent* Device::newSharedEvent() {
  return new cw::metal::Event(this);
}

std::uint64_t SharedEvent::signaledValue() const {
  const std::uint64_t value = own(this).value();
  const_cast<SharedEvent*>(this)->waitUntilSignaledValue(value, 0);
  return value;
}

void SharedEvent::setSignaledValue(std::uint64_t value) {
  own(this).signal(value, cw::check::enabled() ? cw::check::hostClock() : cw::check::Clock(),
                   /*isHost=*/true);
}

bool SharedEvent::waitUntilSignaledValue(std::uint64_t value, std::uint64_t milliseconds) {
  const std::optional<cw::check::Clock> clock = own(this).wait(value, milliseconds);
  if (clock)
    cw::metal::Event::seenByHost(*clock);
  return clock.has_value();
}

void SharedEvent::notifyListener(const SharedEventListener* /*listener*/, std::uint64_t value,
                                 const std::function<void(SharedEvent*, std::uint64_t)>& function) {
  own(this).listen(value, function);
}

void CommandBuffer::encodeSignalEvent(const Event* event, std::uint64_t value) {
  own(this).encode([&] {
    own(this).add([value, target = NS::RetainPtr(&own(event))](Executor& executor) {
      try {
        target->signal(value, executor.drain(), /*isHost=*/false);
      } catch (const cw::Error&) {
        target->signal(value, {}, /*isHost=*/false);
        throw;
      }
    });
  });
}

void CommandBuffer::encodeWait(const Event* event, std::uint64_t value) {
  own(this).encode([&] {
    own(this).add([value, source = NS::RetainPtr(&own(event))](Executor& executor) {
      executor.drain(); // The host may change a mirrored buffer before it signals.
      executor.waitInQueue(source->wait(value, UINT64_MAX).value_or(cw::check::Clock()));
    });
  });
}

void CommandEncoder::endEncoding() {
  const cw::metal::Encoder& self = encoderOf(this);
  self.encode([&] {
    self.commands->openEncoder = nullptr;
    self.commands->add(&Executor::endEncoder);
  });
}

void CommandEncoder::updateFence(const Fence* fence) {
  encoderOf(this).encode([&] {
    encoderOf(this).commands->add([target = NS::RetainPtr(&own(fence))](Executor& executor) {
      executor.signalAtEnd(target->clock);
    });
  });
}

void CommandEncoder::waitForFence(const Fence* fence) {
  encoderOf(this).encode([&] {
    encoderOf(this).commands->add([source = NS::RetainPtr(&own(fence))](Executor& executor) {
      const std::scoped_lock lock(cw::check::commandMutex());
      executor.waitInEncoder(source->clock);
    });
  });
}

} // namespace MTL
