// The main() of a generator's program: compile it together with the generators.
#include "Halide.h"

int main(int argc, char** argv) {
  return Halide::Internal::generate_filter_main(argc, argv);
}
