#include "ir/helper_protocol.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace cw::ir::helper {
namespace {

std::intptr_t origin() {
  return reinterpret_cast<std::intptr_t>(&origin);
}

bool sendAll(int socket, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0)
      bytes = bytes.subspan(sent);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

} // namespace

std::int64_t numberOf(IsolatedStep step) {
  return reinterpret_cast<std::intptr_t>(step) - origin();
}

IsolatedStep stepNumbered(std::int64_t number) {
  return reinterpret_cast<IsolatedStep>(origin() + number);
}

bool sendMessage(int socket, ByteView message) {
  const std::uint64_t size = message.size();
  return sendAll(socket, std::as_bytes(std::span(&size, 1))) && sendAll(socket, message);
}

bool receiveExactly(int socket, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t received = ::recv(socket, bytes.data(), bytes.size(), MSG_WAITALL);
    if (received > 0)
      bytes = bytes.subspan(received);
    else if (received == 0 || errno != EINTR)
      return false;
  }
  return true;
}

std::optional<Bytes> receiveMessage(int socket) {
  std::uint64_t size = 0;
  if (!receiveExactly(socket, std::as_writable_bytes(std::span(&size, 1))))
    return std::nullopt;
  Bytes message(size);
  if (!receiveExactly(socket, message))
    return std::nullopt;
  return message;
}

bool hasHungUp(int socket) {
  pollfd watched{.fd = socket, .events = POLLIN};
  return ::poll(&watched, 1, 0) > 0;
}

} // namespace cw::ir::helper
