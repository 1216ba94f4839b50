// Program binaries. Users store them, so every version that was released must stay readable.
//
//   8 bytes    "CROSSWRP"
//   4 bytes    the format's version, little-endian
//   64 bytes   the digest of the rest
//   the rest   the fields below, in order, as support/archive.hpp writes them
#include "ir/program.hpp"
#include "support/archive.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <cstring>

namespace cw::ir {
namespace {

constexpr std::string_view kMagic = "CROSSWRP";
constexpr std::uint32_t kVersion = 1;
constexpr std::size_t kDigestOffset = kMagic.size() + sizeof kVersion;
constexpr std::size_t kHeaderBytes = kDigestOffset + 64;

[[noreturn]] void damaged() {
  throw Error(ErrorKind::InvalidBinary, "the program binary is truncated or damaged");
}

/// The fields of each record, for both directions.
struct StoredFields {
  template <class Archive, class Record>
  static void visit(Archive& archive, Record& r) {
    using Type = std::remove_const_t<Record>;
    if constexpr (std::is_same_v<Type, DataType>)
      archive(r.kind, r.scalar, r.count, r.size, r.alignment, r.fields);
    else if constexpr (std::is_same_v<Type, Field>)
      archive(r.name, r.offset, r.type);
    else if constexpr (std::is_same_v<Type, ArgumentInfo>)
      archive(r.name, r.typeName, r.kind, r.space, r.type, r.binding, r.offset, r.size, r.isConst,
              r.isRestrict, r.isVolatile, r.read, r.written, r.escapes, r.aliases, r.initial,
              r.sizeArgument);
    else if constexpr (std::is_same_v<Type, ConstantInfo>)
      archive(r.name, r.id, r.type);
    else if constexpr (std::is_same_v<Type, GroupSize>)
      archive(r[0], r[1], r[2]);
    else if constexpr (std::is_same_v<Type, KernelInfo>)
      archive(r.name, r.signature, r.attributes, r.arguments, r.constants, r.argumentBlockSize,
              r.staticLocalBytes, r.privateBytes, r.requiredGroupSize, r.requiredSubgroupSize,
              r.allowsRaggedGroups, r.observesGroups, r.usesBarriers, r.usesSubgroups,
              r.communicates, r.prints, r.touchesUnknownMemory, r.takesVariables);
    else if constexpr (std::is_same_v<Type, Variable>)
      archive(r.name, r.offset, r.size);
    else if constexpr (std::is_same_v<Type, VariableBlock>)
      archive(r.variables, r.size, r.contents, r.pointers);
    else
      archive(r.kind, r.kernels, r.digest, r.bitcode, r.variables);
  }
};

} // namespace

Bytes serialise(const Program& program) {
  ArchiveWriter<StoredFields> writer{.bytes = Bytes(kHeaderBytes)};
  writer(program);
  Bytes& bytes = writer.bytes;
  const std::string check = digest(ByteView(bytes).subspan(kHeaderBytes));
  std::memcpy(bytes.data(), kMagic.data(), kMagic.size());
  std::memcpy(&bytes[kMagic.size()], &kVersion, sizeof kVersion);
  std::memcpy(&bytes[kDigestOffset], check.data(), check.size());
  return std::move(bytes);
}

Program deserialise(ByteView bytes) {
  if (!asText(bytes).starts_with(kMagic))
    throw Error(ErrorKind::InvalidBinary, "this is not a Crosswarp program binary");
  if (bytes.size() < kHeaderBytes)
    damaged();
  std::uint32_t version = 0;
  std::memcpy(&version, &bytes[kMagic.size()], sizeof version);
  if (version > kVersion)
    throw Error(ErrorKind::InvalidBinary,
                fmt::format("the program binary has format {}, from a later release of Crosswarp; "
                            "this one reads up to {}",
                            version, kVersion));
  const ByteView body = bytes.subspan(kHeaderBytes);
  if (version == 0 || !asText(bytes.subspan(kDigestOffset)).starts_with(digest(body)))
    damaged();
  Program program;
  ArchiveReader<StoredFields>{body}(program);
  return program;
}

} // namespace cw::ir
