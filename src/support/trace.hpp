// The trace that CROSSWARP_TRACE asks for. Every piece of work belongs to one of the two chains.
//
// The file is Chrome's JSON, {"traceEvents": [...]}. A span is an event with "ph": "X", its step as
// "name", "compile" or "submit" as "cat", "ts" and "dur" in microseconds, and its subject and notes
// in "args". Each chain of each thread has its own "tid".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cw::trace {

enum class Chain : std::uint8_t { Compile, Submit };

[[nodiscard]] bool enabled();

/// The clock of spans and of events' profiles: CLOCK_MONOTONIC, in nanoseconds.
[[nodiscard]] std::int64_t now();

/// Records the time from its construction to its destruction. Costs a branch when tracing is off.
class Span {
public:
  /// `step` is a literal such as "parse"; `subject` names the kernel, file or command.
  Span(Chain chain, const char* step, std::string_view subject = {});
  ~Span();
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;

  /// Adds a detail, shown with the span.
  void note(const char* key, std::string_view value);

private:
  Chain chain_;
  const char* step_;
  std::int64_t startNanoseconds_ = 0;
  std::vector<std::pair<const char*, std::string>> notes_;
};

using Notes = std::vector<std::pair<const char*, std::string>>;

/// Records a span of the submit chain that a device timed, converted to the clock of now(). It is
/// shown on the track named `track`, whose spans must not overlap.
void recordDeviceSpan(std::string_view track, const char* step, std::int64_t start,
                      std::int64_t end, const Notes& notes);

/// A process starts its trace file afresh unless another that uses the file is still alive, in
/// which case it adds to it. This empties `file` and counts as such a use until this process exits
/// or reads the file, so that all the programs that it starts share one trace. Throws
/// ErrorKind::Io.
void collectFromChildren(const std::string& file);

} // namespace cw::trace
