/* Texture and surface objects, which are handles of the kernel IR's images. */
#pragma once

/* clang-format off */
typedef unsigned long long __cw_image;
typedef int __cw_ints __attribute__((ext_vector_type(4)));
typedef float __cw_point __attribute__((ext_vector_type(4)));

__device__ __cw_image __cw_sampler(__cw_image) __asm__("cw.image.sampler");
__device__ int __cw_query(__cw_image, int) __asm__("cw.image.query");
__device__ __cw_ints __cw_read(__cw_image, __cw_image, int, int, int, int) __asm__("cw.image.read");
__device__ __cw_ints __cw_sample(__cw_image, __cw_image, int, __cw_point, __cw_ints)
    __asm__("cw.image.sample");
__device__ __cw_ints __cw_gather(__cw_image, __cw_image, __cw_point, __cw_ints, int)
    __asm__("cw.image.gather");
__device__ __cw_point __cw_cube(__cw_point) __asm__("cw.image.cube");
__device__ __attribute__((address_space(1))) void* __cw_address(__cw_image, int, int, int, int)
    __asm__("cw.image.address");

template <class T> __device__ auto __cw_component(T* vector, int) -> decltype(vector->x);
template <class T> __device__ T __cw_component(T* scalar, long);

template <class T> __CW_D T __cw_texel(__cw_ints colour) {
  typedef __cw_unsigned<sizeof(__cw_component((T*)0, 0))> Part;
  Part parts[sizeof(T) / sizeof(Part)];
#pragma unroll
  for (unsigned i = 0; i < sizeof(T) / sizeof(Part); ++i) parts[i] = colour[i];
  return __cw_bits<T>(parts);
}
template <class T, int Dimensions> __CW_D T __cw_filtered(__cw_image image, __cw_point point) {
  return __cw_texel<T>(__cw_sample(image, __cw_sampler(image), Dimensions, point, 0));
}

#define __CW_LIST(...) __VA_ARGS__
#define __CW_TEXTURE(name, parameters, arguments, ...)                                             \
  template <class T> __CW_D T name(__cw_image t, __CW_LIST parameters) { return __VA_ARGS__; }     \
  template <class T> __CW_D void name(T* result, __cw_image t, __CW_LIST parameters) {             \
    *result = name<T>(t, __CW_LIST arguments);                                                     \
  }
__CW_TEXTURE(tex1Dfetch, (int x), (x), __cw_texel<T>(__cw_read(t, 0, 1, x, 0, 0)))
__CW_TEXTURE(tex1D, (float x), (x), __cw_filtered<T, 1>(t, __cw_point{x, 0, 0, 0}))
__CW_TEXTURE(tex2D, (float x, float y), (x, y), __cw_filtered<T, 2>(t, __cw_point{x, y, 0, 0}))
__CW_TEXTURE(tex3D, (float x, float y, float z), (x, y, z),
             __cw_filtered<T, 3>(t, __cw_point{x, y, z, 0}))
__CW_TEXTURE(tex1DLayered, (float x, int layer), (x, layer),
             __cw_filtered<T, 1>(t, __cw_point{x, 0, float(layer), 0}))
__CW_TEXTURE(tex2DLayered, (float x, float y, int layer), (x, y, layer),
             __cw_filtered<T, 2>(t, __cw_point{x, y, float(layer), 0}))
__CW_TEXTURE(texCubemap, (float x, float y, float z), (x, y, z),
             __cw_filtered<T, 2>(t, __cw_cube(__cw_point{x, y, z, 0})))
__CW_TEXTURE(texCubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer),
             __cw_filtered<T, 2>(t, __cw_cube(__cw_point{x, y, z, float(layer)})))
__CW_TEXTURE(tex2Dgather, (float x, float y, int component = 0), (x, y, component),
             __cw_texel<T>(__cw_gather(t, __cw_sampler(t), __cw_point{x, y, 0, 0}, 0, component)))

/* x is in bytes. Null if the place is outside, and the mode lets that pass. */
template <class T>
__CW_D T* __cw_element(__cw_image surface, int x, int y, int z, cudaSurfaceBoundaryMode mode) {
  if (mode == cudaBoundaryModeClamp) {
    x = min(max(x, 0), (__cw_query(surface, 0) - 1) * int(sizeof(T)));
    y = min(max(y, 0), __cw_query(surface, 1) - 1);
    z = min(max(z, 0), __cw_query(surface, 2) - 1);
  }
  T* element = (T*)__cw_address(surface, x < 0 ? -1 : x / int(sizeof(T)), y, z, sizeof(T));
  if (!element && mode == cudaBoundaryModeTrap) __trap();
  return element;
}

#define __CW_BOUNDARY cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define __CW_SURFACE(name, parameters, ...)                                                        \
  template <class T> __CW_D T name##read(__cw_image s, __CW_LIST parameters, __CW_BOUNDARY) {      \
    const T* element = __cw_element<T>(s, __VA_ARGS__, mode);                                      \
    return element ? *element : T();                                                               \
  }                                                                                                \
  template <class T>                                                                               \
  __CW_D void name##read(T* result, __cw_image s, __CW_LIST parameters, __CW_BOUNDARY) {           \
    const T* element = __cw_element<T>(s, __VA_ARGS__, mode);                                      \
    *result = element ? *element : T();                                                            \
  }                                                                                                \
  template <class T>                                                                               \
  __CW_D void name##write(T value, __cw_image s, __CW_LIST parameters, __CW_BOUNDARY) {            \
    if (T* element = __cw_element<T>(s, __VA_ARGS__, mode)) *element = value;                      \
  }
__CW_SURFACE(surf1D, (int x), x, 0, 0)
__CW_SURFACE(surf2D, (int x, int y), x, y, 0)
__CW_SURFACE(surf3D, (int x, int y, int z), x, y, z)
__CW_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
__CW_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
__CW_SURFACE(surfCubemap, (int x, int y, int face), x, y, face)
/* clang-format on */
