// What instrumented code calls. Every operand is 64 bits wide, and `site` numbers a Site.
#pragma once

#include <cstdint>

namespace cw::check {
struct Item;
} // namespace cw::check

namespace cw::check::hooks {

using Word = std::uint64_t;

/// `roots` has the address of each Root at the start of the kernel, and is null in other functions.
Item* enter(Word group, Word local, Word groupSize, const Word* roots) noexcept;
void finish(Item* item) noexcept;

/// Returns the address to use: harmless memory if `address` is wrong, or null for such a block.
/// `base` is what it is derived from, or the index of the Root that was chosen.
/// `data` is what will be written, or null. Atomic and volatile accesses are completed by `polled`.
Word access(Item* item, Word site, Word address, Word base, Word size, const void* data) noexcept;
/// Directly follows an atomic or volatile access, with no switch to another work-item between.
/// `changed` is only for one that both reads and writes.
void polled(Item* item, Word site, Word address, Word size, Word changed) noexcept;

/// Around cw.image.read, with its operands.
void beginTexelRead(Word image, Word sampler, Word dimensions, Word x, Word y, Word z) noexcept;
void endTexelRead() noexcept;

/// Begins each round of a loop that cannot end unless memory changes.
void wait(Item* item, Word site) noexcept;

void fence(Item* item, Word site) noexcept;
void arriveAtBarrier(Item* item, Word site) noexcept;
void leaveBarrier(Item* item) noexcept;
void arriveAtMeeting(Item* item, Word site, Word members) noexcept;
void leaveMeeting(Item* item) noexcept;

} // namespace cw::check::hooks
