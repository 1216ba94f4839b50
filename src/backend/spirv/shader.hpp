// A compiled variant: a SPIR-V module, and what the host must give it.
#pragma once

#include "support/bytes.hpp"

#include <cstdint>
#include <vector>

namespace cw::spirv {

/// The numbers that a shader may need beside its arguments. Those of a dimension come in threes.
enum class LaunchValue : std::uint32_t {
  GridSize = 0,
  GridOffset = 3,
  GroupCount = 6,
  EnqueuedGroupSize = 9,
  FirstGroup = 12, ///< A launch may take several dispatches: this is the first group of one.
  Dimensions = 15,
  Constants, ///< The address of a copy of Shader::constants.
  Report,    ///< The address of a zeroed Report.
  Zero,      ///< A zero that the driver cannot fold.
};

constexpr LaunchValue along(LaunchValue first, unsigned dimension) {
  return static_cast<LaunchValue>(static_cast<unsigned>(first) + dimension);
}

// The ids of specialisation constants. Ids 0 to 2 are the size of the dispatch's groups.
inline constexpr std::uint32_t kDynamicLocalBytesId = 3; ///< A multiple of kLocalGranule.
inline constexpr std::uint32_t kLocalGranule = 16;

enum class Fault : std::uint32_t { None, Trap, LoopLimit };

/// What a launch tells the host. In a shader that prints, kPrintBytes of records follow it.
struct Report {
  Fault fault;
  std::uint32_t printedBytes; ///< Beyond kPrintBytes if a record did not fit.
};

/// One call of printf. Its packed arguments follow it. A zero `format` ends the records.
struct PrintRecord {
  std::uint64_t format;
  std::uint64_t argumentBytes; ///< A multiple of 8.
};

inline constexpr std::uint32_t kPrintBytes = 1U << 20;

/// How a shader must be launched.
struct Traits {
  std::uint32_t staticLocalBytes = 0; ///< The work-group memory that is sized at launch follows.
  bool hasDynamicLocal = false;
  /// The parameters are in a buffer, whose address is the only push constant.
  bool spillsParameters = false;
  /// A ragged group is dispatched at full size. Otherwise it needs a pipeline of its own size.
  bool masksRaggedGroups = false;
  bool needsSubgroupsOf32 = false;
};

struct Shader {
  Traits traits;
  std::vector<std::uint32_t> code; ///< Its entry point has the kernel's name.

  /// The parameters are the argument block, padded to 8 bytes, and then these, 8 bytes each.
  std::vector<LaunchValue> launchValues;

  Bytes constants;
  /// The places in `constants` of 64-bit offsets into it, to which the host adds its address.
  std::vector<std::uint64_t> relocations;
};

Bytes serialise(const Shader& shader);
Shader deserialise(ByteView bytes);

} // namespace cw::spirv
