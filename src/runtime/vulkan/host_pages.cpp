#include "runtime/vulkan/host_pages.hpp"

#include "support/error.hpp"

#include <sys/mman.h>

namespace cw::runtime::vulkan {

HostPages::HostPages(std::size_t bytes)
    : bytes_(bytes), start_(static_cast<std::byte*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                                         MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
  if (start_ == MAP_FAILED)
    throw Error(ErrorKind::OutOfMemory, "cannot allocate host memory");
}

HostPages::~HostPages() {
  munmap(start_, bytes_);
  if (second_)
    munmap(second_, bytes_);
}

std::byte* HostPages::alsoAt(std::uint64_t address) {
  void* wanted = reinterpret_cast<void*>(address); // NOLINT(*-int-to-ptr)
  // The place is reserved first, since mremap would replace whatever is there.
  second_ = mmap(wanted, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (second_ == MAP_FAILED)
    second_ = nullptr;
  const bool isThere = second_ == wanted &&
                       mremap(start_, 0, bytes_, MREMAP_MAYMOVE | MREMAP_FIXED, wanted) == wanted;
  return isThere ? static_cast<std::byte*>(wanted) : start_;
}

} // namespace cw::runtime::vulkan
