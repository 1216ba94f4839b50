#include "runtime/cuda/log_reader.hpp"

#include "backend/ptx/log.hpp"
#include "support/device_printf.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>

namespace cw::runtime::cuda {
namespace {

using ptx::Log;
using ptx::LogRecord;

/// For what a running kernel may be writing.
std::uint64_t load(unsigned long long& word) {
  return std::atomic_ref(word).load(std::memory_order_acquire);
}

} // namespace

LogReader::LogReader(Pool& pinned)
    : memory_(pinned.allocate(sizeof(Log))), log_(*new (memory_->hostPointer()) Log()) {}

bool LogReader::hasHeldText() const {
  return wasCleared_ || load(log_.used) != 0;
}

void LogReader::clear() {
  if (log_.used > Log::kCapacity)
    (void)std::fprintf(stderr,
                       "crosswarp: kernels printed more than %u MiB, and the rest was lost\n",
                       Log::kCapacity >> 20);
  wasCleared_ |= log_.used != 0;
  std::memset(log_.records, 0, std::min<std::uint64_t>(log_.used, Log::kCapacity));
  log_.used = read_ = 0;
}

void LogReader::print(Ticket last) {
  std::string text;
  while (read_ + sizeof(LogRecord) <= Log::kCapacity) {
    char* start = log_.records + read_;
    auto& record = *reinterpret_cast<LogRecord*>(start);
    if (const Ticket launch = load(record.launch); launch == 0 || launch > last)
      break;
    text += formatDevicePrintf(start + record.formatOffset,
                               reinterpret_cast<const std::byte*>(start + sizeof record),
                               [&](std::uint64_t offset) { return start + offset; })
                .value_or("");
    read_ += record.bytes;
  }
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stdout) != 0)
    (void)std::fflush(stdout);
}

bool LogReader::trapped(Ticket launch) const {
  return load(log_.trapped[launch % Log::kTrapSlots]) >= launch;
}

} // namespace cw::runtime::cuda
