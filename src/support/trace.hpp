// The trace that CROSSWARP_TRACE asks for. Every piece of work belongs to one of the two chains.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cw::trace {

enum class Chain : std::uint8_t { Compile, Submit };

[[nodiscard]] bool enabled();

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

} // namespace cw::trace
