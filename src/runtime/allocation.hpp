// The copies of one buffer, and which of them hold its contents.
#pragma once

#include "runtime/buffer.hpp"
#include "runtime/range_map.hpp"

#include <mutex>
#include <optional>
#include <vector>

namespace cw::runtime {

/// What a command does with a range.
enum class Use : std::uint8_t {
  Read,
  Update,    ///< It may write some bytes, and the others must survive.
  Overwrite, ///< The old contents do not matter.
};

/// Contents are followed range by range, so devices may work on different parts at once.
class Allocation : public std::enable_shared_from_this<Allocation> {
public:
  static std::shared_ptr<Allocation> create(std::uint64_t size, const BufferOptions& options);

  /// The allocation whose copy on `device` holds `address` and the offset into it, or null.
  static std::pair<std::shared_ptr<Allocation>, std::uint64_t> find(const Device& device,
                                                                    std::uint64_t address);

  explicit Allocation(std::uint64_t size) : size_(size) {}
  ~Allocation();
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// The copy that `device` works in, allocated if need be.
  const Memory& memoryOn(Device& device);

  /// Where the host is shown the first byte when a queue of `device` maps it.
  std::byte* mappingFor(Device& device);

  /// Called just before a command for `device` is submitted, so after all that it depends on has
  /// completed. Brings the range there if it is needed, and returns when it has arrived.
  void acquire(Device& device, std::uint64_t offset, std::uint64_t size, Use use);

  void onRelease(std::function<void()> callback);

private:
  struct Copy {
    Device* device; ///< Null for the one in host memory.
    std::unique_ptr<Memory> memory;
  };

  std::size_t indexOfCopy(Device* device);
  void addCopy(Device* device, std::unique_ptr<Memory> memory);
  void move(const Copy& from, const Copy& to, std::uint64_t offset, std::uint64_t size) const;

  std::uint64_t size_;
  bool borrowsHostMemory_ = false;
  bool sharesFirstCopy_ = false; ///< It is a GPU's, and the host works in it too.
  std::mutex mutex_;
  std::vector<Copy> copies_;
  /// A bit for each copy that is up to date. Absent while there is only one.
  std::optional<RangeMap> holders_;
  std::vector<std::function<void()>> releaseCallbacks_;
};

} // namespace cw::runtime
