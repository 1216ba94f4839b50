#pragma once

#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace cw::opencl {

/// Functions that run when this is destroyed, the last one added first.
class DestructorCallbacks {
public:
  ~DestructorCallbacks() {
    for (; !callbacks_.empty(); callbacks_.pop_back())
      callbacks_.back()();
  }

  void add(std::function<void()> callback) {
    const std::scoped_lock lock(mutex_);
    callbacks_.push_back(std::move(callback));
  }

private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

} // namespace cw::opencl
