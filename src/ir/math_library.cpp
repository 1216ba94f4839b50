#include "ir/math_library.hpp"

#include "ir/bitcode_library.hpp"

extern "C" const unsigned char kMathLibraryBytes[];

namespace cw::ir {

void linkMath(llvm::Module& module, const MathTarget& /*target*/) {
  BitcodeLibrary(kMathLibraryBytes).linkInto(module);
}

} // namespace cw::ir
