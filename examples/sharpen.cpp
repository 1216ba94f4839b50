// Blurs and sharpens a colour picture: sharpen IN.png BLURRED.png SHARP.png
#include "Halide.h"
#include "halide_image_io.h"

using namespace Halide;

int main(int argc, char** argv) try {
  if (argc != 4)
    throw std::runtime_error("usage: sharpen IN.png BLURRED.png SHARP.png");
  const Buffer<uint8_t> photo = Tools::load_image(argv[1]);

  const Var x;
  const Var y;
  const Var c;
  const RDom r(-3, 7);
  const Func edged = BoundaryConditions::repeat_edge(photo);
  const Func across("across");
  const Func blurred("blurred");
  const Func sharp("sharp");
  across(x, y, c) = sum(cast<float>(edged(x + r, y, c))) / 7;
  blurred(x, y, c) = sum(across(x, y + r, c)) / 7;
  sharp(x, y, c) = saturating_cast<uint8_t>((3.0F * edged(x, y, c)) - (2 * blurred(x, y, c)));

  const Pipeline pipeline({lambda(x, y, c, cast<uint8_t>(blurred(x, y, c))), sharp});
  const Target target = get_jit_target_from_environment();
  std::cout << pipeline.apply_autoscheduler(target).schedule_source;
  const Realization results = pipeline.realize({photo.width(), photo.height(), 3}, target);
  Tools::save_image(results[0], argv[2]);
  Tools::save_image(results[1], argv[3]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
