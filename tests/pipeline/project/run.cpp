#include "HalideBuffer.h"
#include "scale.h"
#include "scale_gpu.h"

#include <cstdio>

int main() {
  Halide::Runtime::Buffer<uint8_t> input(40, 30);
  Halide::Runtime::Buffer<int> output(40, 30);
  Halide::Runtime::Buffer<int> larger(41, 30);
  input.fill([](int x, int y) { return x + y; });
  for (auto* pipeline : {scale, scale_gpu}) {
    const int status = pipeline(input, -5, output);
    std::printf("%d %d %d\n", status, output(0, 0), output(39, 29));
  }
  halide_shutdown_thread_pool();
  halide_set_custom_do_task([](void* context, halide_task_t task, int index, uint8_t* closure) {
    if (index == 29)
      std::printf("the last row\n");
    return halide_default_do_task(context, task, index, closure);
  });
  scale(input, 0, output);
  halide_set_error_handler([](void*, const char* message) { std::printf("%s\n", message); });
  const int status = scale(input, 0, larger);
  std::printf("%d %s\n", status, scale_metadata()->arguments[1].name);
}
