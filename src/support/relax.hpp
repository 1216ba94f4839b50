#pragma once

namespace cw {

/// Tells the processor that this thread is spinning.
[[gnu::always_inline]] inline void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  __builtin_arm_isb(0xf); // Most AArch64 cores do nothing for `yield`.
#endif
}

} // namespace cw
