#include "api/gles/context.hpp"

#include <fmt/format.h>

#include <bit>

namespace cw::gles {
namespace {

/// An upload up to this size is copied, so that it need not wait for earlier commands.
constexpr std::uint64_t kStagedBytes = 1 << 16;

} // namespace

void badEnum(GLenum value) {
  throw Failure{GL_INVALID_ENUM, fmt::format("0x{:04X} is not accepted here", value)};
}

void lack(const std::string& what) {
  throw Failure{GL_INVALID_OPERATION, what, true};
}

Context*& currentContext() {
  thread_local Context* current = nullptr;
  return current;
}

void copyString(std::string_view text, GLsizei room, GLsizei* length, GLchar* to) {
  require(room >= 0, GL_INVALID_VALUE, "the size is negative");
  const std::size_t copied = to && room > 0 ? text.copy(to, room - 1) : 0;
  if (to && room > 0)
    to[copied] = '\0';
  if (length)
    *length = static_cast<GLsizei>(copied);
}

runtime::Buffer Context::allocate(std::uint64_t size, const void* contents) {
  if (size > queue.device().properties().maxAllocationBytes)
    throw Failure{GL_OUT_OF_MEMORY, fmt::format("the device cannot allocate {} bytes", size)};
  if (size == 0)
    return {};
  const runtime::Buffer buffer(size, {.device = &queue.device()});
  if (contents)
    upload(contents, buffer, {size});
  return buffer;
}

void Context::upload(const runtime::Place& from, const runtime::Place& to,
                     const runtime::Extent& extent) {
  if (extent.empty())
    return;
  const std::uint64_t span = spanOf(extent, resolvePitch(from.pitch, extent));
  if (span > kStagedBytes) {
    queue.copy(from, to, extent)->wait();
    return;
  }
  const auto copy = std::make_shared<Bytes>(copyOf({from.host + from.offset, span}));
  queue.copy({copy->data(), 0, from.pitch}, to, extent)
      ->onStatus(runtime::EventStatus::Complete, [copy](runtime::EventStatus) {});
}

Bytes Context::download(const runtime::Buffer& buffer) {
  Bytes bytes(buffer.size());
  if (!bytes.empty())
    queue.copy(buffer, bytes.data(), {bytes.size()})->wait();
  return bytes;
}

void Context::fill(const runtime::Buffer& buffer, ByteView pattern) {
  if (buffer.size() == 0)
    return;
  if (std::has_single_bit(pattern.size())) {
    queue.fill(buffer, pattern);
    return;
  }
  Bytes all(buffer.size());
  for (std::size_t at = 0; at < all.size(); ++at)
    all[at] = pattern[at % pattern.size()];
  upload(all.data(), buffer, {all.size()});
}

} // namespace cw::gles
