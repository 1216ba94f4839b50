// Blurs one bright pixel with the kernel of blur.metal, and prints the result.
//
//   crosswarp compile blur.metal -o default.metallib
//   g++ -std=c++17 blur.cpp $(pkg-config --cflags --libs crosswarp-metal) -o blur
#define NS_PRIVATE_IMPLEMENTATION
#define MTL_PRIVATE_IMPLEMENTATION
#include <Metal/Metal.hpp>

#include <cstdio>

int main() {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  const auto device = NS::TransferPtr(MTL::CreateSystemDefaultDevice());
  const auto library = NS::TransferPtr(device->newDefaultLibrary());
  if (!library)
    return 1;
  NS::Error* error = nullptr;
  const auto function = NS::TransferPtr(library->newFunction(MTLSTR("blur")));
  const auto pipeline = NS::TransferPtr(device->newComputePipelineState(function.get(), &error));

  constexpr unsigned kWidth = 5;
  constexpr unsigned kHeight = 3;
  MTL::TextureDescriptor* descriptor =
      MTL::TextureDescriptor::texture2DDescriptor(MTL::PixelFormatR8Unorm, kWidth, kHeight, false);
  descriptor->setUsage(MTL::TextureUsageShaderRead | MTL::TextureUsageShaderWrite);
  const auto in = NS::TransferPtr(device->newTexture(descriptor));
  const auto out = NS::TransferPtr(device->newTexture(descriptor));
  const MTL::Region whole = MTL::Region::Make2D(0, 0, kWidth, kHeight);
  std::uint8_t pixels[kHeight][kWidth] = {{}, {0, 0, 160}};
  in->replaceRegion(whole, 0, pixels, kWidth);

  const auto queue = NS::TransferPtr(device->newCommandQueue());
  MTL::CommandBuffer* commands = queue->commandBuffer();
  MTL::ComputeCommandEncoder* encoder = commands->computeCommandEncoder();
  encoder->setComputePipelineState(pipeline.get());
  encoder->setTexture(in.get(), 0);
  encoder->setTexture(out.get(), 1);
  encoder->dispatchThreads(whole.size, MTL::Size(16, 16, 1));
  encoder->endEncoding();
  commands->commit();
  commands->waitUntilCompleted();

  out->getBytes(pixels, kWidth, whole, 0);
  for (const auto& row : pixels)
    std::printf("%d %d %d %d %d\n", row[0], row[1], row[2], row[3], row[4]);
}
