#include "support/digest.hpp"

#include "support/error.hpp"

#include <elf.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/MathExtras.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker's name
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;

namespace cw {
namespace {

std::string readBuildIdNote() {
  const char* base = reinterpret_cast<const char*>(&__ehdr_start);
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(base + __ehdr_start.e_phoff),
                           __ehdr_start.e_phnum);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_NOTE)
      continue;
    const char* notes = base + segment.p_vaddr;
    for (std::uint64_t at = 0; at < segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(notes + at);
      const std::uint64_t value = llvm::alignTo(at + sizeof note + note.n_namesz, segment.p_align);
      if (note.n_type == NT_GNU_BUILD_ID)
        return llvm::toHex(llvm::StringRef(notes + value, note.n_descsz), /*LowerCase=*/true);
      at = llvm::alignTo(value + note.n_descsz, segment.p_align);
    }
  }
  internalError("the core library was linked without a build id");
}

} // namespace

std::string digest(ByteView bytes) {
  llvm::BLAKE3 hasher;
  hasher.update(asText(bytes));
  return llvm::toHex(hasher.final(), /*LowerCase=*/true);
}

std::string digest(std::initializer_list<std::string_view> parts) {
  llvm::BLAKE3 hasher;
  for (const std::string_view part : parts) {
    hasher.update(std::to_string(part.size()) + ':');
    hasher.update(part);
  }
  return llvm::toHex(hasher.final(), /*LowerCase=*/true);
}

const std::string& buildId() {
  static const std::string id = readBuildIdNote();
  return id;
}

} // namespace cw
