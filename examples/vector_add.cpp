#include <crosswarp/crosswarp.hpp>

#include <iostream>

int main() {
  const crosswarp::Device device;
  const crosswarp::Program program(device, R"(
    kernel void add(global const float* a, global const float* b, global float* sum) {
      sum[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
    })");
  const crosswarp::Buffer<float> a(device, {1, 2, 3}), b(device, {10, 20, 30}), sum(device, 3);
  crosswarp::Queue queue(device);
  queue.launch(program.kernel("add"), sum.size(), a, b, sum);
  for (const float value : queue.read(sum))
    std::cout << value << '\n';
}
