#include "ir/bitcode_library.hpp"

#include "ir/bitcode_library_format.hpp"
#include "support/error.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include <optional>

namespace cw::ir {
using namespace llvm;
namespace {

/// Reads the piece's table of contents, and leaves the bodies until the linker asks for them.
std::unique_ptr<Module> openPiece(StringRef piece, const Module& destination) {
  auto module = getLazyBitcodeModule({piece, "device library"}, destination.getContext());
  if (!module)
    internalError("a device library is unreadable: " + toString(module.takeError()));
  (*module)->setTargetTriple(destination.getTargetTriple());
  (*module)->setDataLayout(destination.getDataLayout());
  return std::move(*module);
}

} // namespace

StringRef BitcodeLibrary::pieceDefining(StringRef name) const {
  using namespace library_format;
  const auto bytesOf = [this](Range range) {
    return StringRef(reinterpret_cast<const char*>(bytes_) + range.offset, range.size);
  };
  const auto* header = reinterpret_cast<const Header*>(bytes_);
  const ArrayRef symbols(reinterpret_cast<const Symbol*>(header + 1), header->symbolCount);
  const Symbol* found =
      partition_point(symbols, [&](const Symbol& symbol) { return bytesOf(symbol.name) < name; });
  return found != symbols.end() && bytesOf(found->name) == name ? bytesOf(found->piece) : "";
}

bool BitcodeLibrary::defines(StringRef name) const {
  return !pieceDefining(name).empty();
}

void BitcodeLibrary::linkInto(Module& module) const {
  std::optional<Linker> linker; // Making one walks the whole module.
  StringSet<> linked;
  const auto record = [&](Module&, const StringSet<>& names) { linked.insert_range(names.keys()); };

  for (;;) {
    SetVector<StringRef> pieces;
    for (const GlobalObject& object : module.global_objects())
      if (object.isDeclaration())
        if (const StringRef piece = pieceDefining(object.getName()); !piece.empty())
          pieces.insert(piece);
    if (pieces.empty())
      break;
    if (!linker)
      linker.emplace(module);
    for (const StringRef piece : pieces)
      if (linker->linkInModule(openPiece(piece, module), Linker::LinkOnlyNeeded, record))
        internalError("a device library does not link");
  }

  // Only now, because a later piece could not have referred to an internal symbol.
  for (const StringRef name : linked.keys())
    module.getNamedValue(name)->setLinkage(GlobalValue::InternalLinkage);
}

} // namespace cw::ir
