#include "runtime/allocation.hpp"

#include "check/observer.hpp"
#include "check/report.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/stream.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace cw::runtime {
namespace {

constexpr std::size_t kMaxCopies = 64;
constexpr std::uint64_t kStagingBytes = std::uint64_t{32} << 20;
/// Below this, filling host memory on one thread is quicker than waking others.
constexpr std::uint64_t kParallelCopyBytes = std::uint64_t{1} << 20;

/// Every copy of every allocation, by its device and first address.
struct AddressTable {
  std::mutex mutex;
  std::map<std::pair<const Device*, std::uint64_t>, std::weak_ptr<Allocation>> entries;
};

AddressTable& addressTable() {
  static AddressTable table;
  return table;
}

class BorrowedMemory final : public Memory {
public:
  explicit BorrowedMemory(std::uint64_t address) : address_(address) {}
  [[nodiscard]] std::uint64_t address() const override { return address_; }

private:
  std::uint64_t address_;
};

/// Copies on a stream that belongs to no queue, and waits.
void transfer(Device& device, CopyWork::Side from, CopyWork::Side to, std::uint64_t size) {
  struct Channel {
    std::mutex mutex;
    std::unique_ptr<Stream> stream;
    Ticket last = 0;
  };
  static std::mutex channelsMutex;
  static std::map<Device*, Channel> channels;
  std::unique_lock channelsLock(channelsMutex);
  Channel& channel = channels[&device];
  channelsLock.unlock();

  const trace::Span span(trace::Chain::Submit, "migrate", device.properties().id);
  const std::scoped_lock lock(channel.mutex);
  if (!channel.stream)
    channel.stream = device.createStream();
  from.pitch = to.pitch = {size, size};
  Work work{.action = CopyWork{from, to, {size}}, .ticket = channel.last + 1};
  if (from.memory)
    work.accesses.push_back({from.memory, from.offset, size, /*read=*/true, /*written=*/false});
  if (to.memory)
    work.accesses.push_back({to.memory, to.offset, size, /*read=*/false, /*written=*/true});
  channel.stream->submit(work);
  channel.stream->wait(++channel.last);
  if (work.error)
    throw Error(*work.error);
}

void requireRoom(const Device& device, std::uint64_t size) {
  const DeviceProperties& properties = device.properties();
  if (size > properties.maxAllocationBytes)
    throw Error(ErrorKind::OutOfMemory,
                fmt::format("cannot allocate {} bytes: a buffer on {} has at most {}", size,
                            properties.id, properties.maxAllocationBytes));
}

} // namespace

std::shared_ptr<Allocation> Allocation::create(std::uint64_t size, const BufferOptions& options) {
  auto allocation = std::make_shared<Allocation>(size);
  if (options.hostMemory) {
    allocation->borrowsHostMemory_ = true;
    allocation->addCopy(nullptr, borrowHostMemory(options.hostMemory));
  }
  if (options.deviceMemory != 0)
    allocation->addCopy(options.device, std::make_unique<BorrowedMemory>(options.deviceMemory));
  if (options.device) {
    requireRoom(*options.device, size);
    if (options.sharing != Sharing::None && !options.device->usesHostMemory()) {
      std::unique_ptr<Memory> memory = options.device->allocateShared(size, options.sharing);
      if (!memory->hostPointer())
        throw Error(ErrorKind::Unsupported,
                    options.device->properties().id + " cannot share memory with the host");
      allocation->sharesFirstCopy_ =
          memory->address() == reinterpret_cast<std::uintptr_t>(memory->hostPointer());
      allocation->addCopy(options.device, std::move(memory));
    }
    allocation->indexOfCopy(options.device);
  }
  if (options.contents && allocation->copies_.empty())
    allocation->indexOfCopy(nullptr);
  if (check::enabled()) {
    if (options.contents)
      check::noteWritten(allocation.get(), 0, size);
    if (options.sharing != Sharing::None || options.hostMemory)
      check::noteShared(allocation.get());
    if (options.isReadOnly)
      check::noteReadOnly(allocation.get());
  }
  if (!options.contents)
    return allocation;

  const Copy& first = allocation->copies_.front();
  if (first.device || (options.device && !options.hostMemory && size >= kParallelCopyBytes))
    transfer(*options.device,
             {.host = static_cast<std::byte*>(const_cast<void*>(options.contents))},
             {.memory = first.memory.get()}, size);
  else
    std::memcpy(first.memory->hostPointer(), options.contents, size);
  return allocation;
}

std::pair<std::shared_ptr<Allocation>, std::uint64_t> Allocation::find(const Device& device,
                                                                       std::uint64_t address) {
  const Device* owner = device.usesHostMemory() ? nullptr : &device;
  // Declared before the lock: if this turns out to be the last owner, the destructor takes it.
  std::shared_ptr<Allocation> allocation;
  AddressTable& table = addressTable();
  const std::scoped_lock lock(table.mutex);
  const auto next = table.entries.upper_bound({owner, address});
  if (next == table.entries.begin() || std::prev(next)->first.first != owner)
    return {};
  const auto entry = std::prev(next);
  allocation = entry->second.lock();
  const std::uint64_t offset = address - entry->first.second;
  if (!allocation || offset >= allocation->size_)
    return {};
  return {allocation, offset};
}

Allocation::~Allocation() {
  {
    AddressTable& table = addressTable();
    const std::scoped_lock lock(table.mutex);
    for (const Copy& copy : copies_) {
      // A later buffer over the same borrowed memory may have taken the entry.
      const auto entry = table.entries.find({copy.device, copy.memory->address()});
      if (entry != table.entries.end() && entry->second.expired())
        table.entries.erase(entry);
    }
  }
  if (check::enabled()) {
    const auto host = std::ranges::find(copies_, nullptr, &Copy::device);
    check::noteFreed(this, host == copies_.end() || borrowsHostMemory_ ? nullptr
                                                                       : std::move(host->memory));
  }
  copies_.clear();
  for (; !releaseCallbacks_.empty(); releaseCallbacks_.pop_back())
    releaseCallbacks_.back()();
}

const Memory& Allocation::memoryOn(Device& device) {
  const std::scoped_lock lock(mutex_);
  return *copies_[indexOfCopy(&device)].memory;
}

std::byte* Allocation::mappingFor(Device& device) {
  const std::scoped_lock lock(mutex_);
  std::byte* direct = copies_[indexOfCopy(&device)].memory->hostPointer();
  if (direct && !borrowsHostMemory_ && !sharesFirstCopy_)
    return direct;
  return copies_[indexOfCopy(nullptr)].memory->hostPointer();
}

void Allocation::acquire(Device& device, std::uint64_t offset, std::uint64_t size, Use use) {
  const std::scoped_lock lock(mutex_);
  if (!holders_)
    return;
  const std::size_t index = indexOfCopy(&device);
  const std::uint64_t bit = std::uint64_t{1} << index;
  if (use != Use::Overwrite) {
    for (const auto& [begin, end, holders] : holders_->runs(offset, offset + size)) {
      if (holders & bit)
        continue;
      move(copies_[std::countr_zero(holders)], copies_[index], begin, end - begin);
      holders_->assign({begin, end, holders | bit});
    }
  }
  if (use != Use::Read)
    holders_->assign({offset, offset + size, bit});
}

void Allocation::onRelease(std::function<void()> callback) {
  const std::scoped_lock lock(mutex_);
  releaseCallbacks_.push_back(std::move(callback));
}

std::size_t Allocation::indexOfCopy(Device* device) {
  Device* owner = device && !device->usesHostMemory() ? device : nullptr;
  if (!owner && sharesFirstCopy_)
    return 0;
  const std::size_t index = std::ranges::find(copies_, owner, &Copy::device) - copies_.begin();
  if (index < copies_.size())
    return index;
  if (index == kMaxCopies)
    throw Error(ErrorKind::Unsupported,
                fmt::format("at most {} devices can share a buffer", kMaxCopies));
  if (device)
    requireRoom(*device, size_);
  addCopy(owner, device ? device->allocate(size_) : allocateHostMemory(size_));
  return index;
}

void Allocation::addCopy(Device* device, std::unique_ptr<Memory> memory) {
  const std::uint64_t address = memory->address();
  copies_.push_back({device, std::move(memory)});
  if (copies_.size() == 2)
    holders_.emplace(1);
  if (check::enabled() && !device) {
    check::noteAllocated(this, address, size_);
    if (borrowsHostMemory_ || copies_.size() > 1)
      check::noteWritten(this, 0, size_);
  }
  AddressTable& table = addressTable();
  const std::scoped_lock lock(table.mutex);
  table.entries[{device, address}] = weak_from_this();
}

void Allocation::move(const Copy& from, const Copy& to, std::uint64_t offset,
                      std::uint64_t size) const {
  const auto upload = [&](std::byte* host, std::uint64_t at, std::uint64_t bytes) {
    transfer(*to.device, {.host = host}, {.memory = to.memory.get(), .offset = at}, bytes);
  };
  const auto download = [&](std::byte* host, std::uint64_t at, std::uint64_t bytes) {
    transfer(*from.device, {.memory = from.memory.get(), .offset = at}, {.host = host}, bytes);
  };
  if (!from.device) {
    upload(from.memory->hostPointer() + offset, offset, size);
  } else if (!to.device) {
    download(to.memory->hostPointer() + offset, offset, size);
  } else {
    const std::unique_ptr<Memory> staging = allocateHostMemory(std::min(size, kStagingBytes));
    for (std::uint64_t done = 0; done < size; done += kStagingBytes) {
      const std::uint64_t bytes = std::min(size - done, kStagingBytes);
      download(staging->hostPointer(), offset + done, bytes);
      upload(staging->hostPointer(), offset + done, bytes);
    }
  }
}

} // namespace cw::runtime
