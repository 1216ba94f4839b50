#include "check.cuh"

#include <cmath>

// Texel (x, y, z) holds x + 10y + 100z.
template <class T>
cudaResourceDesc filledArray(cudaExtent extent, unsigned flags) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  OK(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
  T texels[6][4][4];
  for (int i = 0; i < 96; ++i)
    texels[i / 16][i / 4 % 4][i % 4] = i % 4 + i / 4 % 4 * 10 + i / 16 * 100;
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(texels, 4 * sizeof(T), 4, 4);
  copy.dstArray = resource.res.array.array;
  copy.extent = {4, 4, extent.depth ? extent.depth : 1};
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  return resource;
}

cudaTextureObject_t textureOf(const cudaResourceDesc& resource, const cudaTextureDesc& sampling) {
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

#define FETCH(texture, ...)                                                                        \
  *run<float>(1, [t = texture] __device__(int) -> float { return __VA_ARGS__; })

CASE(sampling) {
  const cudaResourceDesc plane = filledArray<float>({4, 4, 0}, 0);
  cudaTextureDesc how = {{cudaAddressModeClamp, cudaAddressModeBorder}, cudaFilterModeLinear};
  CHECK(FETCH(textureOf(plane, how), tex2D<float>(t, 1.75f, 2)) == 16.25f);
  CHECK(FETCH(textureOf(plane, how), tex2D<float>(t, 9, 4)) == 16.5f);
  CHECK(FETCH(textureOf(filledArray<float>({4, 4, 6}, 0), how),
              tex3D<float>(t, .5f, .5f, 2)) == 150);
  how = {{cudaAddressModeWrap, cudaAddressModeMirror}};
  how.normalizedCoords = 1;
  CHECK(FETCH(textureOf(plane, how), tex2D<float>(t, 1.3f, 1.3f)) == 21);
  CHECK(FETCH(textureOf(filledArray<short>({4, 4, 6}, cudaArrayLayered), how),
              tex2DLayered<short>(t, .6f, .3f, 4)) == 412);
  CHECK(FETCH(textureOf(filledArray<float>({4, 4, 6}, cudaArrayCubemap), how),
              texCubemap<float>(t, .3f, -1, .7f)) == 302);
}

CASE(linearMemory) {
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  uchar2* pairs = run<uchar2>(8, [] __device__(int i) { return make_uchar2(i, 51); });
  resource.res.linear = {pairs, cudaCreateChannelDesc<uchar2>(), 8 * sizeof(uchar2)};
  cudaTextureDesc how = {};
  CHECK(FETCH(textureOf(resource, how),
              tex1Dfetch<uchar2>(t, 5).x + tex1Dfetch<uchar2>(t, 8).y) == 5);
  how.readMode = cudaReadModeNormalizedFloat;
  const float fifth = FETCH(textureOf(resource, how), tex1Dfetch<float2>(t, 0).y);
  CHECK(std::abs(fifth - .2f) < 1e-6);
}

CASE(surfaces) {
  const cudaResourceDesc plane = filledArray<int>({4, 4, 0}, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface = 0;
  OK(cudaCreateSurfaceObject(&surface, &plane));
  run<int>(1, [=] __device__(int) {
    surf2Dwrite(surf2Dread<int>(surface, 40, 2, cudaBoundaryModeClamp) + 500, surface, 4, 1);
    surf2Dwrite(-1, surface, 16, 0, cudaBoundaryModeZero);
    return 0;
  });
  int row[2];
  OK(cudaMemcpy2DFromArray(row, 8, plane.res.array.array, 0, 1, 8, 1, cudaMemcpyDeviceToHost));
  CHECK(row[0] == 10 && row[1] == 523);
  OK(cudaDestroySurfaceObject(surface));
  OK(cudaFreeArray(plane.res.array.array));
}
