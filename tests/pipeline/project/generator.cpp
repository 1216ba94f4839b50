#include "Halide.h"

namespace {

class Scale : public Halide::Generator<Scale> {
public:
  GeneratorParam<int> gain{"gain", 2, 0, 10};
  Input<Buffer<uint8_t, 2>> input{"input"};
  Input<int8_t> offset{"offset", 1, -9, 9};
  Output<Buffer<int, 2>> output{"output"};

  void generate() {
    Buffer<int> table(2);
    table(1) = 1000;
    bias_(x_) = offset + table(x_ % 2);
    output(x_, y_) = (cast<int>(input(x_, y_)) * gain) + bias_(x_);
  }

  void schedule() {
    output.set_estimates({{0, 640}, {0, 480}});
    if (using_autoscheduler())
      return;
    output.vectorize(x_, natural_vector_size<int>()).parallel(y_);
    bias_.compute_root().memoize();
  }

private:
  Var x_, y_;
  Func bias_;
};

/// Tells which target's code runs.
class Lanes : public Halide::Generator<Lanes> {
public:
  Output<int> count{"count"};

  void generate() {
    count() = get_target().has_feature(Target::SSE41) + natural_vector_size<uint8_t>();
  }
};

} // namespace

HALIDE_REGISTER_GENERATOR(Lanes, lanes)
HALIDE_REGISTER_GENERATOR(Scale, scale)
