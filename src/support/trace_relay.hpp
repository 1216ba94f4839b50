// Carries spans from the compiler's process to the trace of the program that it works for.
#pragma once

#include "support/trace.hpp"

#include <map>

namespace cw::trace {

struct FinishedSpan {
  Chain chain;
  std::string step;
  std::int64_t start;
  std::int64_t end;
  std::map<std::string, std::string> notes;
};

/// Turns tracing on, and adds each span to `spans`, until it is called with null. Only one thread
/// may make spans meanwhile.
void divertSpans(std::vector<FinishedSpan>* spans);

/// Records `spans` as this thread's own.
void replay(const std::vector<FinishedSpan>& spans);

} // namespace cw::trace
