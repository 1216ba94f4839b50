// Prints the milliseconds from definition to first result, elapsed and on the processor, for a
// blur and then for a corner detector. It builds against Halide and against Crosswarp.
#include "Halide.h"

#include <chrono>
#include <cstdio>
#include <ctime>

namespace {

using namespace Halide;

const Var kX("x");
const Var kY("y");
const Var kRow("row");

Func boxOf(const Func& source) {
  Func across;
  Func box;
  across(kX, kY) = source(kX - 1, kY) + source(kX, kY) + source(kX + 1, kY);
  box(kX, kY) = (across(kX, kY - 1) + across(kX, kY) + across(kX, kY + 1)) / 9;
  return box;
}

Func inStrips(Func output, const std::vector<Func>& producers) {
  output.split(kY, kY, kRow, 32).parallel(kY).vectorize(kX, 16);
  for (Func producer : producers)
    producer.store_at(output, kY).compute_at(output, kRow).vectorize(kX, 16);
  return output;
}

Func blur(const Func& input) {
  const Func once = boxOf(input);
  return inStrips(boxOf(once), {once});
}

Func corners(const Func& input) {
  Func dx;
  Func dy;
  Func response;
  dx(kX, kY) = input(kX + 1, kY) - input(kX - 1, kY);
  dy(kX, kY) = input(kX, kY + 1) - input(kX, kY - 1);
  const Func xx = boxOf(lambda(kX, kY, dx(kX, kY) * dx(kX, kY)));
  const Func yy = boxOf(lambda(kX, kY, dy(kX, kY) * dy(kX, kY)));
  const Func xy = boxOf(lambda(kX, kY, dx(kX, kY) * dy(kX, kY)));
  const Expr trace = xx(kX, kY) + yy(kX, kY);
  response(kX, kY) =
      (xx(kX, kY) * yy(kX, kY)) - (xy(kX, kY) * xy(kX, kY)) - (0.04F * trace * trace);
  return inStrips(response, {dx, dy});
}

} // namespace

int main() {
  Buffer<float> image(256, 256);
  image.fill(1.0F);
  for (const auto define : {blur, corners}) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t used = std::clock();
    define(BoundaryConditions::repeat_edge(image)).realize({256, 256});
    std::printf(
        "%f %f\n",
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count(),
        static_cast<double>(std::clock() - used) * 1e3 / CLOCKS_PER_SEC);
  }
}
