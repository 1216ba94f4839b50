// metal-cpp's calls. The first argument picks a case. Those that take `repaired` are for the
// checker.
#include <Metal/Metal.hpp>
#include <simd/simd.h>

#include <cstdio>
#include <map>
#include <numeric>

#define CHECK(...)                                                                                 \
  if (!(__VA_ARGS__))                                                                              \
  std::fprintf(stderr, "line %d: %s\n", __LINE__, #__VA_ARGS__), std::exit(1)
#define CASE(name)                                                                                 \
  void name();                                                                                     \
  const bool name##Added = cases.emplace(#name, name).second;                                      \
  void name()

namespace {

constexpr const char* kSource = R"(
#include <metal_stdlib>
using namespace metal;
constant int kFactor [[function_constant(3)]];

kernel void bump(device int* data [[buffer(1)]], constant int& by, uint i [[thread_position_in_grid]]) {
  data[i] += by;
}
[[max_total_threads_per_threadgroup(64)]]
kernel void reverse(device int* data, constant int* table, threadgroup int* tile,
                    uint i [[thread_index_in_threadgroup]], uint n [[threads_per_threadgroup]]) {
  tile[i] = table[i] * kFactor + OFFSET;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  data[i] = tile[n - 1 - i];
}
struct Arguments {
  float3 scale [[id(0)]];
  device int* rows [[id(4)]][2];
  texture2d<float> picture;
  sampler how;
};
kernel void indirect(constant Arguments& a) {
  a.rows[1][0] = a.rows[0][1] + int(round(a.scale.z * a.picture.sample(a.how, float2(1.5, 0.5), level(1)).b));
}
struct Pictures { array<texture2d<uint, access::read_write>, 2> both [[texture(2)]]; };
kernel void count(Pictures p, uint i [[thread_position_in_grid]]) {
  p.both[1].atomic_fetch_add(uint2(i % 2, 1), p.both[0].read(uint2(0)));
}
)";

std::map<std::string, void (*)()> cases;
bool repaired = false;
MTL::Device* device = nullptr;
MTL::CommandQueue* queue = nullptr;
MTL::Library* library = nullptr;

NS::String* text(const char* characters) {
  return NS::String::string(characters, NS::UTF8StringEncoding);
}

bool says(NS::Error* error, const char* part) {
  return std::strstr(error->localizedDescription()->utf8String(), part) != nullptr;
}

MTL::ComputePipelineState* pipeline(const char* name,
                                    MTL::FunctionConstantValues* values = nullptr) {
  const auto function = NS::TransferPtr(library->newFunction(text(name), values, nullptr));
  return device->newComputePipelineState(function.get(), nullptr)->autorelease();
}

MTL::Buffer* integers(MTL::ResourceOptions options = MTL::ResourceStorageModeShared) {
  return device->newBuffer(100 * sizeof(int), options)->autorelease();
}

int* at(MTL::Buffer* buffer) {
  return static_cast<int*>(buffer->contents());
}

void bump(MTL::ComputeCommandEncoder* encoder, MTL::Buffer* buffer, int by, int first = 0,
          int count = 100) {
  encoder->setComputePipelineState(pipeline("bump"));
  encoder->setBuffer(buffer, first * sizeof(int), 1);
  encoder->setBytes(&by, sizeof by, 0);
  encoder->dispatchThreads(MTL::Size(count, 1, 1), MTL::Size(32, 1, 1));
}

MTL::CommandBuffer* bump(MTL::CommandBuffer* commands, MTL::Buffer* buffer, int by) {
  MTL::ComputeCommandEncoder* encoder = commands->computeCommandEncoder();
  bump(encoder, buffer, by);
  encoder->endEncoding();
  return commands;
}

void finish(MTL::CommandBuffer* commands) {
  commands->commit();
  commands->waitUntilCompleted();
  CHECK(commands->status() == MTL::CommandBufferStatusCompleted && !commands->error());
}

/// Runs one compute encoder.
void compute(const std::function<void(MTL::ComputeCommandEncoder*)>& encode,
             MTL::DispatchType type = MTL::DispatchTypeSerial) {
  MTL::CommandBuffer* commands = queue->commandBuffer();
  MTL::ComputeCommandEncoder* encoder = commands->computeCommandEncoder(type);
  encode(encoder);
  encoder->endEncoding();
  finish(commands);
}

CASE(sharedMemory) {
  alignas(4096) static int own[1024] = {};
  static bool isFreed = false;
  MTL::Buffer* borrowed =
      device->newBuffer(own, sizeof own, 0, [](void*, NS::UInteger) { isFreed = true; });
  for (MTL::Buffer* buffer : {integers(), borrowed}) {
    int* data = at(buffer);
    CHECK(data[99] == 0);
    std::iota(data, data + 100, 0);
    compute([&](auto* encoder) {
      bump(encoder, buffer, 1000, 50, 45), bump(encoder, buffer, 100, 10, 45);
    });
    CHECK(data[9] == 9 && data[10] == 110 && data[54] == 1154 && data[94] == 1094 &&
          data[95] == 95);
    data[94] = 1;
    finish(bump(queue->commandBuffer(), buffer, 2));
    CHECK(data[94] == 3);
  }
  CHECK(at(borrowed) == own && !isFreed);
  borrowed->release();
}

CASE(references) {
  NS::SharedPtr<NS::String> kept;
  NS::AutoreleasePool* pool = NS::AutoreleasePool::alloc()->init();
  kept = NS::RetainPtr(text("caf\xc3\xa9"));
  const NS::UInteger before = device->currentAllocatedSize();
  CHECK(integers()->length() == 400 && device->currentAllocatedSize() == before + 400);
  CHECK(kept->retainCount() == 2 && kept->length() == 4);
  pool->release();
  CHECK(kept->retainCount() == 1 && device->currentAllocatedSize() == before);
  CHECK(library->functionNames()->count() == 4 && !library->newFunction(MTLSTR("absent")));
}

CASE(constantsAndThreadgroupMemory) {
  MTL::Buffer* data = integers();
  const int table[] = {1, 2, 3};
  for (const int factor : {10, -1}) {
    MTL::FunctionConstantValues* values =
        MTL::FunctionConstantValues::alloc()->init()->autorelease();
    if (factor > 0)
      values->setConstantValue(&factor, MTL::DataTypeInt, 3);
    else
      values->setConstantValue(&factor, MTL::DataTypeInt, text("kFactor"));
    compute([&](auto* encoder) {
      CHECK(pipeline("reverse", values)->maxTotalThreadsPerThreadgroup() == 64);
      encoder->setComputePipelineState(pipeline("reverse", values));
      encoder->setBuffer(data, 0, 0);
      encoder->setBytes(table, sizeof table, 1);
      encoder->setThreadgroupMemoryLength(16, 0);
      encoder->dispatchThreadgroups({1, 1, 1}, {3, 1, 1});
    });
    CHECK(at(data)[0] == 3 * factor + 7 && at(data)[2] == factor + 7);
  }
}

CASE(blitsAndIndirectDispatch) {
  MTL::Buffer *hidden = integers(MTL::ResourceStorageModePrivate), *data = integers(),
              *sizes = integers();
  at(sizes)[1] = 2, at(sizes)[2] = at(sizes)[3] = 1, at(sizes)[4] = 40;
  MTL::CommandBuffer* commands = bump(queue->commandBuffer(), hidden, 5);
  MTL::BlitCommandEncoder* blit = commands->blitCommandEncoder();
  blit->fillBuffer(hidden, NS::Range(4, 1), 9);
  blit->copyFromBuffer(hidden, 0, data, 8, 12);
  blit->endEncoding();
  MTL::ComputeCommandEncoder* encoder = commands->computeCommandEncoder();
  encoder->setComputePipelineState(pipeline("bump"));
  encoder->setBuffer(data, 0, 1);
  encoder->setBuffer(sizes, 16, 0);
  encoder->dispatchThreadgroups(sizes, 4, {2, 1, 1});
  encoder->endEncoding();
  finish(commands);
  CHECK(!hidden->contents() && at(data)[1] == 40 && at(data)[2] == 45 && at(data)[3] == 49 &&
        at(data)[4] == 5);
}

CASE(eventsAndHandlers) {
  MTL::Buffer* data = integers();
  MTL::SharedEvent* event = device->newSharedEvent()->autorelease();
  MTL::CommandBuffer* commands = bump(queue->commandBuffer(), data, 1);
  commands->encodeSignalEvent(event, 1);
  commands->encodeWait(event, 2);
  int seen = 0;
  bump(commands, data, 1)->addCompletedHandler([&](MTL::CommandBuffer*) { seen = at(data)[7]; });
  commands->commit();
  CHECK(event->waitUntilSignaledValue(1, 60000) && at(data)[7] == 1);
  CHECK(!event->waitUntilSignaledValue(2, 1) &&
        commands->status() < MTL::CommandBufferStatusCompleted);
  at(data)[7] = 20;
  event->setSignaledValue(2);
  commands->waitUntilCompleted();
  CHECK(seen == 21 && commands->GPUEndTime() > commands->GPUStartTime());
}

CASE(argumentBuffers) {
  MTL::Texture* picture = device->newTexture(
      MTL::TextureDescriptor::texture2DDescriptor(MTL::PixelFormatBGRA8Unorm, 2, 2, true));
  const std::uint32_t texels[] = {10, 20, 0, 30, 60, 0};
  picture->replaceRegion(MTL::Region::Make2D(0, 0, 2, 2), 0, texels, 12);
  MTL::CommandBuffer* commands = queue->commandBuffer();
  MTL::BlitCommandEncoder* blit = commands->blitCommandEncoder();
  blit->generateMipmaps(picture);
  blit->endEncoding();
  commands->commit();

  MTL::SamplerDescriptor* how = MTL::SamplerDescriptor::alloc()->init();
  how->setMipFilter(MTL::SamplerMipFilterNearest);
  how->setSAddressMode(MTL::SamplerAddressModeRepeat);
  MTL::Buffer *table = integers(), *in = integers(), *out = integers();
  MTL::ArgumentEncoder* arguments = library->newFunction(text("indirect"))->newArgumentEncoder(0);
  CHECK(arguments->encodedLength() == 48);
  arguments->setArgumentBuffer(table, 16);
  *static_cast<simd::float3*>(arguments->constantData(0)) = {0, 0, 255};
  arguments->setBuffer(in, 8, 4);
  arguments->setBuffer(out, 0, 5);
  arguments->setTexture(picture, 6);
  arguments->setSamplerState(device->newSamplerState(how), 7);
  at(in)[3] = 100;
  compute([&](auto* encoder) {
    encoder->setComputePipelineState(pipeline("indirect"));
    encoder->setBuffer(table, 16, 0);
    encoder->useResource(in, MTL::ResourceUsageRead);
    encoder->useResource(picture, MTL::ResourceUsageRead);
    encoder->useResource(out, MTL::ResourceUsageWrite);
    encoder->dispatchThreads({1, 1, 1}, {1, 1, 1});
  });
  CHECK(at(out)[0] == 130);
}

CASE(texturesOnBuffers) {
  MTL::Buffer* memory = integers();
  auto* descriptor =
      MTL::TextureDescriptor::texture2DDescriptor(MTL::PixelFormatR32Uint, 2, 2, false);
  MTL::Texture* both[] = {memory->newTexture(descriptor, 64, 16), device->newTexture(descriptor)};
  at(memory)[16] = 3;
  compute([&](auto* encoder) {
    encoder->setComputePipelineState(pipeline("count"));
    encoder->setTextures(both, NS::Range(2, 2));
    encoder->dispatchThreads({9, 1, 1}, {4, 1, 1});
  });
  int counts[2] = {};
  both[1]->getBytes(counts, 8, MTL::Region::Make2D(0, 1, 2, 1), 0);
  CHECK(counts[0] == 15 && counts[1] == 12);
}

CASE(errors) {
  NS::Error* error = nullptr;
  CHECK(!device->newLibrary(text("\nkernel void f() { nothing; }"), nullptr, &error));
  CHECK(says(error, "program_source:2:19: error") &&
        error->code() == MTL::LibraryErrorCompileFailure);
  CHECK(!device->newComputePipelineState(library->newFunction(text("reverse")), &error) &&
        says(error, "kFactor"));
  CHECK(!device->newComputePipelineState(nullptr, &error) && !device->newBuffer(0, 0));
  CHECK(!device->newLibrary(NS::URL::fileURLWithPath(text("absent.metallib")), &error) &&
        says(error, "absent"));
  std::FILE* apples = std::fopen("apple.metallib", "w");
  std::fputs("MTLB and more", apples);
  std::fclose(apples);
  CHECK(!device->newLibrary(text("apple.metallib"), &error) && says(error, "Apple's compiler"));

  const std::map<const char*, std::function<void(MTL::ComputeCommandEncoder*)>> mistakes{
      {"nothing is bound to [[buffer(1)]]",
       [](auto* encoder) { encoder->dispatchThreads({1, 1, 1}, {1, 1, 1}); }},
      {"from 1 to 1024 threads",
       [](auto* encoder) { encoder->dispatchThreads({1, 1, 1}, {64, 32, 1}); }},
      {"after its endEncoding", [](auto* encoder) { encoder->endEncoding(); }},
  };
  for (const auto& [message, mistake] : mistakes) {
    MTL::CommandBuffer* commands = queue->commandBuffer();
    MTL::ComputeCommandEncoder* encoder = commands->computeCommandEncoder();
    encoder->setComputePipelineState(pipeline("bump"));
    mistake(encoder);
    encoder->endEncoding();
    commands->commit();
    commands->waitUntilCompleted();
    CHECK(commands->status() == MTL::CommandBufferStatusError && says(commands->error(), message));
  }
}

CASE(untracked) {
  MTL::Buffer* data = integers(MTL::ResourceHazardTrackingModeUntracked);
  MTL::Fence* fence = device->newFence();
  MTL::CommandBuffer* commands = queue->commandBuffer();
  MTL::BlitCommandEncoder* blit = commands->blitCommandEncoder();
  blit->fillBuffer(data, NS::Range(0, 400), 0);
  blit->updateFence(fence);
  blit->endEncoding();
  MTL::ComputeCommandEncoder* encoder = commands->computeCommandEncoder();
  if (repaired)
    encoder->waitForFence(fence);
  bump(encoder, data, 1);
  bump(encoder, data, 1);
  encoder->endEncoding();
  finish(commands);
  finish(bump(queue->commandBuffer(), data, 1));
}

CASE(heap) {
  MTL::HeapDescriptor* descriptor = MTL::HeapDescriptor::alloc()->init();
  descriptor->setSize(600);
  if (repaired)
    descriptor->setHazardTrackingMode(MTL::HazardTrackingModeTracked);
  MTL::Heap* heap = device->newHeap(descriptor);
  MTL::Buffer* data = heap->newBuffer(400, MTL::ResourceStorageModePrivate);
  CHECK(!heap->newBuffer(400, MTL::ResourceStorageModePrivate));
  bump(queue->commandBuffer(), data, 1)->commit();
  finish(bump(queue->commandBuffer(), data, 1));
}

CASE(concurrent) {
  MTL::Buffer* data = integers();
  compute(
      [&](auto* encoder) {
        bump(encoder, data, 1, 0, 50);
        bump(encoder, data, 1, 50, 50);
        if (repaired)
          encoder->memoryBarrier(MTL::BarrierScopeBuffers);
        bump(encoder, data, 1);
      },
      MTL::DispatchTypeConcurrent);
}

CASE(queues) {
  MTL::Buffer* data = integers();
  MTL::Event* event = device->newEvent();
  MTL::CommandBuffer *first = bump(queue->commandBuffer(), data, 1),
                     *second = device->newCommandQueue()->commandBuffer();
  first->encodeSignalEvent(event, 1);
  if (repaired)
    second->encodeWait(event, 1);
  bump(second, data, 1)->commit();
  finish(first);
  second->waitUntilCompleted();
}

CASE(freed) {
  MTL::Buffer *table = integers(), *data = device->newBuffer(64, 0);
  MTL::Texture* picture = device->newTexture(MTL::TextureDescriptor::alloc()->init());
  const std::uint64_t members[] = {0, 0, data->gpuAddress(), data->gpuAddress(),
                                   picture->gpuResourceID()._impl};
  std::memcpy(table->contents(), members, sizeof members);
  if (!repaired)
    data->release();
  compute([&](auto* encoder) {
    encoder->setComputePipelineState(pipeline("indirect"));
    encoder->setBuffer(table, 0, 0);
    encoder->useResource(picture, MTL::ResourceUsageRead);
    if (repaired)
      encoder->useResource(data, MTL::ResourceUsageRead | MTL::ResourceUsageWrite);
    encoder->dispatchThreads({1, 1, 1}, {1, 1, 1});
  });
}

} // namespace

int main(int count, char** words) {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  device = MTL::CreateSystemDefaultDevice();
  CHECK(std::strstr(device->name()->utf8String(), "Crosswarp"));
  queue = device->newCommandQueue();
  MTL::CompileOptions* options = MTL::CompileOptions::alloc()->init()->autorelease();
  options->setPreprocessorMacros(NS::Dictionary::dictionary(NS::Number::number(7), text("OFFSET")));
  library = device->newLibrary(text(kSource), options, nullptr);
  CHECK(library);
  repaired = count > 2 && std::strcmp(words[2], "repaired") == 0;
  cases.at(words[1])();
}
