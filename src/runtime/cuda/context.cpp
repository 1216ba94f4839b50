#include "runtime/cuda/context.hpp"

#include "support/trace.hpp"

#include <cmath>

namespace cw::runtime::cuda {
namespace {

/// The driver gives intervals as floats, which over this long are still exact to 0.1 µs.
constexpr std::int64_t kAnchorLifeNanoseconds = 1'000'000'000;

} // namespace

Context::Context(const Driver& driver, int device) : driver(driver) {
  const trace::Span span(trace::Chain::Submit, "create context");
  driver.check(driver.primaryCtxRetain(&handle_, device), "create a context on the GPU");
}

// If either call fails, so does the next, with the same result.
Context::Scope::Scope(const Context& context) : context_(context) {
  context.driver.ctxGetCurrent(&previous_);
  if (previous_ != context.handle_)
    context.driver.ctxSetCurrent(context.handle_);
}

Context::Scope::~Scope() {
  if (previous_ && previous_ != context_.handle_)
    context_.driver.ctxSetCurrent(previous_);
}

std::int64_t Context::timeOf(EventHandle event) {
  constexpr const char* kAction = "read the GPU's clock";
  const std::scoped_lock lock(clockMutex_);
  if (!clockStream_)
    driver.check(driver.streamCreate(&clockStream_, kNonBlockingStream), kAction);
  if (!anchor_)
    driver.check(driver.eventCreate(&anchor_, 0), kAction);
  if (anchorTime_ == 0 || trace::now() - anchorTime_ > kAnchorLifeNanoseconds) {
    driver.check(driver.eventRecord(anchor_, clockStream_), kAction);
    driver.check(driver.eventSynchronize(anchor_), kAction);
    anchorTime_ = trace::now();
  }
  return anchorTime_ + nanosecondsBetween(anchor_, event);
}

std::int64_t Context::nanosecondsBetween(EventHandle start, EventHandle end) const {
  float milliseconds = 0;
  driver.check(driver.eventElapsedTime(&milliseconds, start, end), "read the GPU's clock");
  return std::llround(milliseconds * 1e6);
}

} // namespace cw::runtime::cuda
