#include "HalideBuffer.h"
#include "HalideRuntimeCuda.h"
#include "lanes.h"
#include "scale.h"
#include "scale_gpu.h"

#include <cstdio>

int main() {
  Halide::Runtime::Buffer<uint8_t> input(40, 30);
  Halide::Runtime::Buffer<int> output(40, 30);
  Halide::Runtime::Buffer<int> larger(41, 30);
  input.fill([](int x, int y) { return x + y; });
  input.copy_to_device(halide_cuda_device_interface());
  std::printf("on the device: %d\n", input.has_device_allocation());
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
  const halide_filter_argument_t* arguments = scale_metadata()->arguments;
  std::printf("%d %s\n", status, arguments[1].name);
  std::printf("%d from %d, for %ld rows\n", arguments[1].scalar_def->u.i8,
              arguments[1].scalar_min->u.i8, *arguments[2].buffer_estimates[3]);

  auto count = Halide::Runtime::Buffer<int>::make_scalar();
  probe::lanes(count);
  std::printf("lanes %d\n", count());
}
