// Program binaries. The digest is put right, so that mutations reach the fields.
#include "fuzzer.hpp"
#include "ir/program.hpp"
#include "support/digest.hpp"

#include <algorithm>

void cw::fuzz(ByteView input) {
  constexpr std::size_t kDigestOffset = 12;
  constexpr std::size_t kHeaderBytes = kDigestOffset + 64;
  Bytes bytes = copyOf(input);
  if (bytes.size() >= kHeaderBytes)
    std::ranges::copy(asBytes(digest(input.subspan(kHeaderBytes))), &bytes[kDigestOffset]);
  const Bytes written = ir::serialise(ir::deserialise(bytes));
  require(ir::serialise(ir::deserialise(written)) == written,
          "a program changes when it is stored");
}
