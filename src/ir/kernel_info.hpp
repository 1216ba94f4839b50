// What a caller must know about a kernel to launch it. Every API layer binds arguments from this.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cw::ir {

using GroupSize = std::array<std::uint32_t, 3>;
using GridSize = std::array<std::uint64_t, 3>;

/// The number of work-items in a sub-group, on every device.
inline constexpr std::uint32_t kSubgroupSize = 32;

/// The alignment of work-group memory that is sized at launch, and of each argument's share of it.
inline constexpr std::uint32_t kLocalAlignment = 128;

enum class AddressSpace : std::uint8_t { Generic = 0, Global = 1, Local = 3, Constant = 4 };

enum class ScalarKind : std::uint8_t {
  Bool,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  F16,
  BF16,
  F32,
  F64
};

struct Field;

/// The layout of a value, or of what a pointer points to.
struct DataType {
  enum class Kind : std::uint8_t {
    Opaque,  ///< void, a union or an incomplete type.
    Numbers, ///< `count` scalars: a scalar, a vector, an atomic or an array of them.
    Pointer,
    Struct,
  };

  Kind kind = Kind::Opaque;
  ScalarKind scalar = ScalarKind::U8;
  std::uint32_t count = 1;
  std::uint64_t size = 0; ///< With padding: 16 for a float3.
  std::uint32_t alignment = 1;
  std::vector<Field> fields;
};

struct Field {
  std::string name;
  std::uint64_t offset = 0;
  DataType type;
};

enum class ArgumentKind : std::uint8_t {
  Value,   ///< Its own bytes.
  Buffer,  ///< A 64-bit device address.
  Local,   ///< A 64-bit offset into the work-group memory that is sized at launch.
  Image,   ///< A 64-bit handle.
  Sampler, ///< A 64-bit handle.
};

struct ArgumentInfo {
  std::string name;
  std::string typeName; ///< As in the source, without qualifiers: "float4*".
  ArgumentKind kind = ArgumentKind::Value;
  AddressSpace space = AddressSpace::Generic;
  DataType type;                        ///< Of a Value; of the elements of a Buffer or Local.
  std::optional<std::uint32_t> binding; ///< In languages that bind by index and not by position.

  /// Its place in the argument block, which holds all of a launch's arguments.
  std::uint32_t offset = 0;
  std::uint32_t size = 0;

  // Qualifiers in the source.
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;

  // What the code may do through a Buffer. One that escapes is also read and written.
  bool read = true;
  bool written = true;
  bool escapes = true;

  std::vector<std::string> aliases; ///< Other names that the source gives it.
  std::vector<std::byte> initial;   ///< Its value if the caller gives none, or empty.
  /// Of a Buffer whose length the kernel uses: the 64-bit Value that gets its size in bytes. Such
  /// arguments come last. runtime::Kernel sets them, and leaves them out of info().
  std::optional<std::uint32_t> sizeArgument;
};

/// A value that the host fixes when it builds a pipeline: a function or specialisation constant.
struct ConstantInfo {
  std::string name;
  std::uint32_t id = 0;
  DataType type;
};

struct KernelInfo {
  std::string name;
  std::string signature;  ///< As the user would write it, for messages.
  std::string attributes; ///< The source's attributes, separated by spaces.
  std::vector<ArgumentInfo> arguments;
  std::vector<ConstantInfo> constants;
  std::uint32_t argumentBlockSize = 0;
  /// The last argument is not the source's, but the program's VariableBlock. runtime::Kernel binds
  /// it, and leaves it out of info().
  bool takesVariables = false;

  std::uint64_t staticLocalBytes = 0;
  std::uint64_t privateBytes = 0; ///< Declared by one work-item, before optimisation.
  std::optional<GroupSize> requiredGroupSize;
  std::optional<std::uint32_t> requiredSubgroupSize;
  bool allowsRaggedGroups = false; ///< The grid need not be a multiple of the group size.

  // What the kernel and everything that it calls may do.
  bool observesGroups = true; ///< False if no result can depend on how the grid is cut into groups.
  bool usesBarriers = true;
  bool usesSubgroups = true;
  bool communicates = true; ///< Has atomic or volatile accesses outside work-group memory.
  bool prints = true;
  bool touchesUnknownMemory = true; ///< Follows a pointer that is not derived from an argument.
};

} // namespace cw::ir
