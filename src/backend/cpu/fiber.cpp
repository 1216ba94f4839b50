#include "backend/cpu/fiber.hpp"

#include "support/error.hpp"

#include <sys/mman.h>

#include <algorithm>

/// Pushes the registers that a callee must keep, stores the stack pointer in `save`, and returns on
/// the stack `next`. swapcontext would do, but makes a system call each time.
extern "C" [[gnu::visibility("hidden")]] void cwSwitchStack(void** save, void* next);

#if defined(__x86_64__)
asm(R"(
  .pushsection .text
  .globl cwSwitchStack
  .hidden cwSwitchStack
  .type cwSwitchStack, @function
cwSwitchStack:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  pop %rax
  jmp *%rax
  .popsection
)");
constexpr std::size_t kFrameWords = 8; // The last is a null return address, which ends backtraces.
constexpr std::size_t kReturnWord = 6;
#elif defined(__aarch64__)
asm(R"(
  .pushsection .text
  .globl cwSwitchStack
  .hidden cwSwitchStack
  .type cwSwitchStack, %function
cwSwitchStack:
  stp x29, x30, [sp, #-160]!
  stp x19, x20, [sp, #16]
  stp x21, x22, [sp, #32]
  stp x23, x24, [sp, #48]
  stp x25, x26, [sp, #64]
  stp x27, x28, [sp, #80]
  stp d8, d9, [sp, #96]
  stp d10, d11, [sp, #112]
  stp d12, d13, [sp, #128]
  stp d14, d15, [sp, #144]
  mov x2, sp
  str x2, [x0]
  mov sp, x1
  ldp x19, x20, [sp, #16]
  ldp x21, x22, [sp, #32]
  ldp x23, x24, [sp, #48]
  ldp x25, x26, [sp, #64]
  ldp x27, x28, [sp, #80]
  ldp d8, d9, [sp, #96]
  ldp d10, d11, [sp, #112]
  ldp d12, d13, [sp, #128]
  ldp d14, d15, [sp, #144]
  ldp x29, x16, [sp], #160
  mov x30, xzr // A null return address ends the backtraces of a new fiber.
  ret x16
  .popsection
)");
constexpr std::size_t kFrameWords = 20;
constexpr std::size_t kReturnWord = 1;
#else
#error "the CPU device needs x86-64 or AArch64"
#endif

namespace cw::cpu {
namespace {

/// A multiple of every page size.
constexpr std::size_t kGuardBytes = std::size_t{64} << 10;

thread_local Fiber* running = nullptr; // NOLINT(*-non-const-global-variables)

} // namespace

Fiber::Fiber(std::size_t stackBytes)
    : stackBytes_((stackBytes + kGuardBytes - 1) / kGuardBytes * kGuardBytes),
      mapping_(static_cast<std::byte*>(
          mmap(nullptr, kGuardBytes + stackBytes_, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0))) {
  if (mapping_ == MAP_FAILED)
    throw Error(ErrorKind::OutOfMemory, "cannot allocate the kernel's private memory");
  mprotect(mapping_, kGuardBytes, PROT_NONE);
}

Fiber::~Fiber() {
  munmap(mapping_, kGuardBytes + stackBytes_);
}

void Fiber::start(void (*function)(void*), void* argument) {
  function_ = function;
  argument_ = argument;
  state_ = State::Running;
  // The stacks of a group's work-items would otherwise all compete for the same few cache sets.
  constexpr std::size_t kStagger = 7 * 64;
  const std::size_t unused =
      reinterpret_cast<std::uintptr_t>(mapping_) / kGuardBytes * kStagger % kGuardBytes;
  void** frame =
      reinterpret_cast<void**>(mapping_ + kGuardBytes + stackBytes_ - unused) - kFrameWords;
  std::fill_n(frame, kFrameWords, nullptr);
  frame[kReturnWord] = reinterpret_cast<void*>(&main);
  savedStack_ = static_cast<void*>(frame);
  resume();
}

void Fiber::resume() {
  running = this;
  cwSwitchStack(&callerStack_, savedStack_);
}

void Fiber::main() {
  running->function_(running->argument_);
  running->state_ = State::Returned;
  suspend();
}

void Fiber::suspend() {
  cwSwitchStack(&running->savedStack_, running->callerStack_);
}

void Fiber::trap() {
  running->state_ = State::Trapped;
  suspend();
}

bool Fiber::isOnStack(std::uint64_t address) {
  return address - reinterpret_cast<std::uintptr_t>(running->mapping_) <
         kGuardBytes + running->stackBytes_;
}

} // namespace cw::cpu
