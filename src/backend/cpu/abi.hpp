// What compiled code and the code that runs it agree on. Only the disk cache stores it, so it has
// no version.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cw::cpu {

/// The one argument of a variant's entry, which runs a whole group or, on the reference executor,
/// one work-item. It does not change meanwhile.
struct Context {
  std::array<std::uint64_t, 3> globalSize;
  std::array<std::uint64_t, 3> globalOffset;
  std::array<std::uint64_t, 3> groupCount;
  std::array<std::uint64_t, 3> groupId;
  std::array<std::uint32_t, 3> localSize;
  std::array<std::uint32_t, 3> enqueuedLocalSize;
  std::array<std::uint32_t, 3> localId; ///< Only on the reference executor.
  std::uint32_t dimensions;
  const std::byte* arguments;
  std::byte* staticLocal;
  std::byte* dynamicLocal;
};

using Entry = void (*)(const Context*);

/// A compiled variant is this, the reason for declining, the remarks, and then an ELF object.
struct VariantHeader {
  std::uint64_t staticLocalBytes = 0;
  std::uint64_t staticLocalAlignment = 1;
  std::uint64_t stackBytes = 0;        ///< Of the entry's variables, whatever the group's size.
  std::uint64_t stackBytesPerPack = 0; ///< What it adds for each vector of work-items.
  std::uint32_t lanes = 0;
  std::uint32_t declinedLength = 0;
  std::uint32_t remarksLength = 0;
  bool flushesSubnormals = false;
  std::uint8_t rowDimension = 0; ///< Of the grid. It and the first change places.
  bool mergesGroups = false;     ///< It runs in any groups whose rows are whole packs.
};

/// Where a work-item of the reference executor waits for the rest of its sub-group.
enum class Meeting : std::uint8_t { Converge, Ballot, Shuffle };

// The names of the entry and of the host's functions. No source language can spell them.
inline constexpr const char* kEntrySymbol = "cw.cpu.entry";
inline constexpr const char* kTrapSymbol = "cw.cpu.trap";
inline constexpr const char* kPrintfSymbol = "cw.printf";
inline constexpr const char* kContextSymbol = "cw.cpu.context";
inline constexpr const char* kBarrierSymbol = "cw.cpu.barrier";
inline constexpr const char* kNowSymbol = "cw.cpu.now";
inline constexpr const char* kPollSymbol = "cw.cpu.poll";
inline constexpr const char* kMeetSymbol = "cw.cpu.meet";

} // namespace cw::cpu
