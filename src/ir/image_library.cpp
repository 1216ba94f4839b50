// Images are ordinary memory on every device, so back ends never see their operations.
#include "ir/image_library.hpp"

#include "ir/bitcode_library.hpp"
#include "ir/kernel_info.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

extern "C" const unsigned char kImageLibraryBytes[];

namespace cw::ir {
using namespace llvm;

void linkImages(Module& module) {
  BitcodeLibrary(kImageLibraryBytes).linkInto(module);
  for (Function& function : module) {
    if (!function.getName().starts_with("cw.image."))
      continue;
    // No store can change a descriptor, so all the accesses to an image share its loads.
    for (Instruction& instruction : instructions(function))
      if (auto* load = dyn_cast<LoadInst>(&instruction);
          load && load->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::Constant))
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module.getContext(), {}));
    function.setName("devlib." + function.getName().str());
  }
}

} // namespace cw::ir
