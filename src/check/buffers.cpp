#include "check/buffers.hpp"

#include "check/observer.hpp"

#include <deque>
#include <unordered_set>

namespace cw::check {
namespace {

constexpr std::uint64_t kQuarantineBytes = std::uint64_t{256} << 20;
constexpr std::size_t kQuarantineBlocks = 4096;

struct Buffers {
  std::map<std::uint64_t, std::shared_ptr<Block>> byAddress;
  std::unordered_map<const void*, std::uint64_t> addressOf;
  std::unordered_set<const void*> readOnly;
  std::deque<std::pair<std::uint64_t, std::shared_ptr<void>>> quarantine;
  std::uint64_t quarantinedBytes = 0;
};

Buffers& buffers() {
  static Buffers instance;
  return instance;
}

/// Several buffers may borrow the same host memory, and then the newest stands for them all.
Block* blockOf(const void* buffer) {
  const auto address = buffers().addressOf.find(buffer);
  Block* block = address == buffers().addressOf.end() ? nullptr : blockAt(address->second);
  return block && block->buffer == buffer ? block : nullptr;
}

} // namespace

std::recursive_mutex& commandMutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

Block* blockAt(std::uint64_t address) {
  auto next = buffers().byAddress.upper_bound(address);
  if (next == buffers().byAddress.begin())
    return nullptr;
  Block& block = *(--next)->second;
  return address - block.address <= block.size ? &block : nullptr;
}

std::shared_ptr<Block> keep(const Block& block) {
  return buffers().byAddress.at(block.address);
}

void noteAllocated(const void* buffer, std::uint64_t address, std::uint64_t size) {
  const std::scoped_lock lock(commandMutex());
  buffers().byAddress.insert_or_assign(
      address, std::make_shared<Block>(Block{buffer, address, size, WrittenBytes(size)}));
  buffers().addressOf[buffer] = address;
}

void noteWritten(const void* buffer, std::uint64_t offset, std::uint64_t size) {
  const std::scoped_lock lock(commandMutex());
  if (Block* block = blockOf(buffer))
    block->written.mark(offset, size);
}

void noteReadOnly(const void* buffer) {
  const std::scoped_lock lock(commandMutex());
  buffers().readOnly.insert(buffer);
}

void noteShared(const void* buffer) {
  const std::scoped_lock lock(commandMutex());
  if (Block* block = blockOf(buffer)) {
    block->written.mark(0, block->size);
    block->isShared = true;
  }
}

bool isReadOnly(const Block& block) {
  return buffers().readOnly.contains(block.buffer);
}

void noteFreed(const void* buffer, std::shared_ptr<void> memory) {
  const std::scoped_lock lock(commandMutex());
  forgetCommandsOn(buffer);
  Buffers& all = buffers();
  Block* block = blockOf(buffer);
  all.addressOf.erase(buffer);
  all.readOnly.erase(buffer);
  if (!block)
    return;
  block->buffer = nullptr;
  if (!memory) {
    all.byAddress.erase(all.byAddress.find(block->address));
    return;
  }
  block->written.mark(0, block->size);
  all.quarantine.emplace_back(block->address, std::move(memory));
  all.quarantinedBytes += block->size;
  while (all.quarantine.size() > kQuarantineBlocks ||
         (all.quarantine.size() > 1 && all.quarantinedBytes > kQuarantineBytes)) {
    all.quarantinedBytes -= all.byAddress.extract(all.quarantine.front().first).mapped()->size;
    all.quarantine.pop_front();
  }
}

} // namespace cw::check
