// Kernels run on stacks of our own: the host's thread may have a small one, a trap must be able to
// leave the kernel, and the reference executor needs one for each work-item that waits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cw::cpu {

class Fiber {
public:
  /// Reserves address space only. Throws ErrorKind::OutOfMemory.
  explicit Fiber(std::size_t stackBytes);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  [[nodiscard]] std::size_t stackBytes() const { return stackBytes_; }

  /// Abandons what it was doing, and runs `function` until that suspends or returns. No exception
  /// may leave `function`.
  void start(void (*function)(void*), void* argument);
  void resume();

  [[nodiscard]] bool hasReturned() const { return state_ == State::Returned; }
  [[nodiscard]] bool hasTrapped() const { return state_ == State::Trapped; }

  // From inside a fiber, back to whoever started or resumed it.
  static void suspend();
  static void trap();

  /// Whether `address` is on the stack of the fiber that asks.
  static bool isOnStack(std::uint64_t address);

private:
  enum class State : unsigned char { Running, Returned, Trapped };

  static void main();

  std::size_t stackBytes_;
  std::byte* mapping_;
  void* savedStack_ = nullptr;
  void* callerStack_ = nullptr;
  void (*function_)(void*) = nullptr;
  void* argument_ = nullptr;
  State state_ = State::Returned;
};

} // namespace cw::cpu
