#include "api/opencl/object.hpp"

#include <array>
#include <mutex>

namespace cw::opencl {

struct Slot {
  const cl_icd_dispatch* dispatch = &dispatchTable();
  std::atomic<Object*> object = nullptr;
  std::uint64_t generation = 0;
  Slot* nextFree = nullptr;
};

namespace {

/// Slots in blocks that double in size and never move.
class SlotTable {
public:
  Slot* take() {
    const std::scoped_lock lock(mutex_);
    if (!firstFree_)
      grow();
    Slot* slot = std::exchange(firstFree_, firstFree_->nextFree);
    if (!firstFree_)
      freeEnd_ = &firstFree_;
    return slot;
  }

  void giveBack(Slot* slot) {
    const std::scoped_lock lock(mutex_);
    append(slot);
  }

  [[nodiscard]] bool contains(const void* handle) const {
    const auto address = reinterpret_cast<std::uintptr_t>(handle);
    for (std::size_t block = 0, count = blockCount_; block < count; ++block) {
      const std::uintptr_t offset = address - reinterpret_cast<std::uintptr_t>(blocks_[block]);
      if (offset < slotsIn(block) * sizeof(Slot))
        return offset % sizeof(Slot) == 0;
    }
    return false;
  }

private:
  static std::size_t slotsIn(std::size_t block) { return std::size_t{256} << block; }

  /// Free slots queue up, so that a released handle stays invalid for as long as it can.
  void append(Slot* slot) {
    slot->nextFree = nullptr;
    *std::exchange(freeEnd_, &slot->nextFree) = slot;
  }

  void grow() {
    const std::size_t block = blockCount_;
    Slot* slots = blocks_.at(block) = new Slot[slotsIn(block)];
    for (std::size_t i = 0; i < slotsIn(block); ++i)
      append(&slots[i]);
    ++blockCount_;
  }

  std::mutex mutex_;
  std::array<Slot*, 32> blocks_{};
  std::atomic<std::size_t> blockCount_ = 0;
  Slot* firstFree_ = nullptr;
  Slot** freeEnd_ = &firstFree_;
};

// Applications release objects from their own static destructors, so this has none.
constinit SlotTable slots;
static_assert(std::is_trivially_destructible_v<SlotTable>);

} // namespace

Object::Object(cl_int invalidCode) : slot_(slots.take()), invalidCode_(invalidCode) {
  ++slot_->generation;
  slot_->object.store(this, std::memory_order_release);
}

Object::~Object() {
  slot_->object.store(nullptr, std::memory_order_release);
  slots.giveBack(slot_);
}

Object* Object::find(const void* handle, cl_int invalidCode) {
  if (!slots.contains(handle))
    return nullptr;
  Object* object = static_cast<const Slot*>(handle)->object.load(std::memory_order_acquire);
  return object && object->invalidCode_ == invalidCode ? object : nullptr;
}

std::uint64_t Object::generation() const {
  return slot_->generation;
}

void Object::retain() {
  hold();
  references_.fetch_add(1, std::memory_order_relaxed);
}

void Object::release() {
  cl_uint count = references_;
  do
    require(count != 0, invalidCode_);
  while (!references_.compare_exchange_weak(count, count - 1, std::memory_order_relaxed));
  drop();
}

void Object::drop() {
  if (holders_.fetch_sub(1, std::memory_order_acq_rel) == 1)
    delete this;
}

} // namespace cw::opencl
