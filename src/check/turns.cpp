#include "check/turns.hpp"

namespace cw::check {
namespace {

constexpr std::size_t kMostLiveGroups = 256;

} // namespace

std::exception_ptr Turns::runAll() {
  queue_.push_back(std::this_thread::get_id());
  work();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queue_.empty(); });
  lock.unlock();
  for (std::thread& thread : threads_)
    thread.join();
  return failure_;
}

void Turns::waitForTurn(std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [&] { return queue_.front() == std::this_thread::get_id(); });
}

void Turns::work() {
  std::unique_lock lock(mutex_);
  waitForTurn(lock);
  lock.unlock();
  try {
    while (next_ < groups_ && !failure_)
      run_(next_++);
  } catch (...) {
    failure_ = failure_ ? failure_ : std::current_exception();
  }
  lock.lock();
  queue_.pop_front();
  changed_.notify_all();
}

bool Turns::giveWay(bool toNewGroups) {
  std::unique_lock lock(mutex_);
  if (toNewGroups && next_ < groups_ && queue_.size() < kMostLiveGroups)
    queue_.push_back(threads_.emplace_back([this] { work(); }).get_id());
  queue_.push_back(queue_.front());
  queue_.pop_front();
  changed_.notify_all();
  waitForTurn(lock);
  return !failure_;
}

} // namespace cw::check
