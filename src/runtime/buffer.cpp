#include "runtime/buffer.hpp"

#include "runtime/allocation.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

namespace cw::runtime {

Buffer::Buffer(std::uint64_t size, const BufferOptions& options) : size_(size) {
  if (size == 0)
    throw Error(ErrorKind::InvalidArgument, "a buffer cannot be empty");
  allocation_ = Allocation::create(size, options);
}

Buffer Buffer::containing(const Device& device, std::uint64_t address) {
  Buffer view;
  std::tie(view.allocation_, view.offset_) = Allocation::find(device, address);
  if (view)
    view.size_ = view.allocation_->size() - view.offset_;
  return view;
}

Buffer Buffer::slice(std::uint64_t offset, std::uint64_t size) const {
  if (offset > size_ || size > size_ - offset)
    throw Error(ErrorKind::InvalidArgument,
                fmt::format("{} bytes at offset {} do not lie inside a buffer of {} bytes", size,
                            offset, size_));
  Buffer part = *this;
  part.offset_ += offset;
  part.size_ = size;
  return part;
}

std::uint64_t Buffer::address(Device& device) const {
  return allocation_ ? allocation_->memoryOn(device).address() + offset_ : 0;
}

std::byte* Buffer::hostPointer(Device& device) const {
  return allocation_->memoryOn(device).hostPointer() + offset_;
}

bool Buffer::overlaps(const Buffer& other) const {
  return allocation_ == other.allocation_ &&
         std::max(offset_, other.offset_) < std::min(offset_ + size_, other.offset_ + other.size_);
}

void Buffer::onRelease(std::function<void()> callback) const {
  if (allocation_)
    allocation_->onRelease(std::move(callback));
  else
    callback();
}

} // namespace cw::runtime
