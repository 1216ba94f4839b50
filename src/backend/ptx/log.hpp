// What kernels tell the host: their printf output, and that they trapped. A Log lies in host memory
// that the GPU can write. Both sides include this file, so it includes nothing.
#pragma once

namespace cw::ptx {

/// One call of printf. It is followed by the values, the format and then the text of each %s, whose
/// place among the values holds its offset from the record.
struct LogRecord {
  unsigned long long launch; ///< Zero where no record has been started.
  unsigned bytes;            ///< With all that follows; a multiple of 8.
  unsigned formatOffset;
};

/// Starts as zeros.
struct Log {
  static constexpr unsigned kTrapSlots = 4096;
  static constexpr unsigned kCapacity = 8 << 20;

  /// The bytes that records have asked for. Those beyond kCapacity were dropped.
  unsigned long long used;
  /// The last launch that trapped, among those with each remainder.
  unsigned long long trapped[kTrapSlots];
  char records[kCapacity];
};

} // namespace cw::ptx
