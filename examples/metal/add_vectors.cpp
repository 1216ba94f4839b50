// Adds two vectors with metal-cpp.
//
//   g++ -std=c++17 add_vectors.cpp $(pkg-config --cflags --libs crosswarp-metal) -o add_vectors
#define NS_PRIVATE_IMPLEMENTATION
#define MTL_PRIVATE_IMPLEMENTATION
#include <Foundation/Foundation.hpp>
#include <Metal/Metal.hpp>

#include <cstdio>

constexpr const char* kSource = R"(
  kernel void add(device const float* a, device const float* b, device float* sum,
                  uint i [[thread_position_in_grid]]) {
    sum[i] = a[i] + b[i];
  })";

int main() {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  const auto device = NS::TransferPtr(MTL::CreateSystemDefaultDevice());
  NS::Error* error = nullptr;
  const auto library = NS::TransferPtr(
      device->newLibrary(NS::String::string(kSource, NS::UTF8StringEncoding), nullptr, &error));
  if (!library) {
    std::puts(error->localizedDescription()->utf8String());
    return 1;
  }
  const auto function = NS::TransferPtr(library->newFunction(MTLSTR("add")));
  const auto pipeline = NS::TransferPtr(device->newComputePipelineState(function.get(), &error));

  constexpr unsigned kCount = 1'000'000;
  const auto newBuffer = [&] {
    return NS::TransferPtr(
        device->newBuffer(kCount * sizeof(float), MTL::ResourceStorageModeShared));
  };
  const auto a = newBuffer();
  const auto b = newBuffer();
  const auto sum = newBuffer();
  for (unsigned i = 0; i < kCount; ++i) {
    static_cast<float*>(a->contents())[i] = static_cast<float>(i);
    static_cast<float*>(b->contents())[i] = 0.5F;
  }

  const auto queue = NS::TransferPtr(device->newCommandQueue());
  MTL::CommandBuffer* commands = queue->commandBuffer();
  MTL::ComputeCommandEncoder* encoder = commands->computeCommandEncoder();
  encoder->setComputePipelineState(pipeline.get());
  encoder->setBuffer(a.get(), 0, 0);
  encoder->setBuffer(b.get(), 0, 1);
  encoder->setBuffer(sum.get(), 0, 2);
  encoder->dispatchThreads(MTL::Size(kCount, 1, 1), MTL::Size(256, 1, 1));
  encoder->endEncoding();
  commands->commit();
  commands->waitUntilCompleted();

  double total = 0;
  for (unsigned i = 0; i < kCount; ++i)
    total += static_cast<float*>(sum->contents())[i];
  std::printf("%s: the sums add up to %.0f\n", device->name()->utf8String(), total);
}
