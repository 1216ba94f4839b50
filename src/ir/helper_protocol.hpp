// What a host program and its compiler's helper process say to each other.
//
// One socket is the helper's standard input, output and error. The host sends two messages, a
// Request and the step's input. The helper answers with a NUL and two messages, a Reply and the
// step's output. So all before the NUL is text that it printed, and if it dies, that says why.
#pragma once

#include "ir/isolated.hpp"
#include "support/trace_relay.hpp"

#include <optional>

namespace cw::ir::helper {

/// The helper's arguments are this, the host's process id and the host's buildId().
inline constexpr const char* kFirstArgument = "--compile-for";

/// For one step.
struct Cap {
  std::uint32_t seconds = 600; ///< Of processor time.
  std::uint32_t mebibytes = 8192;
};

struct Request {
  std::int64_t step = 0;
  Cap cap;
  bool traces = false;
  bool verifiesEveryPass = false;
};

struct Reply {
  std::optional<ErrorKind> error; ///< The output is then its message.
  std::vector<trace::FinishedSpan> spans;
  bool retires = false; ///< The helper takes no more requests.
};

/// A number for a step, which is the same in every process of one build.
std::int64_t numberOf(IsolatedStep step);
IsolatedStep stepNumbered(std::int64_t number);

// These fail if the other side has gone, and raise no signal.
bool sendMessage(int socket, ByteView message);
std::optional<Bytes> receiveMessage(int socket);
bool receiveExactly(int socket, std::span<std::byte> bytes);

/// Whether the other side has gone, or has spoken out of turn.
bool hasHungUp(int socket);

} // namespace cw::ir::helper
