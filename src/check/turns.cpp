#include "check/turns.hpp"

#include "check/observer.hpp"

namespace cw::check {

std::exception_ptr Turns::runAll() {
  Runner& self = runners_.emplace_back();
  queue_.push_back(&self);
  work(self);
  std::unique_lock lock(mutex_);
  self.called.wait(lock, [&] { return queue_.empty(); });
  lock.unlock();
  for (Runner& runner : runners_)
    if (runner.thread.joinable())
      runner.thread.join();
  return failure_;
}

void Turns::waitForTurn(Runner& self, std::unique_lock<std::mutex>& lock) {
  self.called.wait(lock, [&] { return queue_.front() == &self; });
  lock.unlock();
  commandMutex().lock();
}

void Turns::work(Runner& self) {
  std::unique_lock lock(mutex_);
  waitForTurn(self, lock);
  try {
    while (next_ < groups_ && !failure_)
      run_(next_++);
  } catch (...) {
    failure_ = failure_ ? failure_ : std::current_exception();
  }
  commandMutex().unlock();
  lock.lock();
  queue_.pop_front();
  (queue_.empty() ? runners_.front() : *queue_.front()).called.notify_one();
}

bool Turns::giveWay(std::size_t mostLive) {
  std::unique_lock lock(mutex_);
  if (next_ < groups_ && queue_.size() < mostLive) {
    Runner& runner = runners_.emplace_back();
    runner.thread = std::thread([this, &runner] { work(runner); });
    queue_.push_back(&runner);
  }
  if (queue_.size() > 1) {
    Runner& self = *queue_.emplace_back(queue_.front());
    queue_.pop_front();
    commandMutex().unlock();
    queue_.front()->called.notify_one();
    waitForTurn(self, lock);
  }
  return !failure_;
}

void Turns::rest(std::chrono::microseconds duration) {
  commandMutex().unlock();
  std::this_thread::sleep_for(duration);
  commandMutex().lock();
}

} // namespace cw::check
