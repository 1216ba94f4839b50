// Chooses how many work-items make a pack.
#include "backend/cpu/vector/passes.hpp"
#include "backend/cpu/vector/shapes.hpp"

#include <llvm/IR/Instructions.h>

namespace cw::cpu::vector {
using namespace llvm;

unsigned chooseLanes(const Shapes& shapes, const Packing& packing, const Machine& machine) {
  unsigned lanes = machine.nativeLanes();
  if (const char* forced = getenv("CW_LANES"))
    lanes = atoi(forced);
  if (const std::optional<unsigned> row = packing.rowLength())
    lanes = std::min<unsigned>(lanes, PowerOf2Ceil(*row));
  (void)shapes;
  return lanes;
}

} // namespace cw::cpu::vector
