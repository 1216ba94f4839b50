// Samplers and textures, on the image operations of the kernel IR.
// clang-format off
namespace metal {
enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };
enum class coord { normalized, pixel };
enum class filter { nearest, linear };
enum class min_filter { nearest, linear };
enum class mag_filter { nearest, linear };
enum class mip_filter { none, nearest, linear };
#define __CW_ADDRESS(name)                                                                         \
  enum class name { clamp_to_zero, clamp_to_edge, repeat, mirrored_repeat, clamp_to_border = 8 };
__CW_ADDRESS(address) __CW_ADDRESS(s_address) __CW_ADDRESS(t_address) __CW_ADDRESS(r_address)
enum class border_color { transparent_black = 1, opaque_black, opaque_white };
enum class compare_func {
  none, never = 8, less, equal, less_equal, greater, not_equal, greater_equal, always
};

struct max_anisotropy { constexpr max_anisotropy(int) {} };
struct lod_clamp { float __least, __most; constexpr lod_clamp(float a, float b) :
    __least(a), __most(b) {} };
struct level { float __value; constexpr level(float value) : __value(value) {} };
struct bias { float __value; constexpr bias(float value) : __value(value) {} };
struct min_lod_clamp { float __value; constexpr min_lod_clamp(float value) : __value(value) {} };
#define __CW_GRADIENT(name, Vector)                                                                \
  struct name { Vector __x, __y; constexpr name(Vector x, Vector y) : __x(x), __y(y) {} };
__CW_GRADIENT(gradient2d, float2) __CW_GRADIENT(gradient3d, float3)
    __CW_GRADIENT(gradientcube, float3)

// Only vertex and fragment functions may call these, and no code is made for those.
template <class T> T dfdx(T);
template <class T> T dfdy(T);
template <class T> T fwidth(T);
void discard_fragment();
uint get_num_samples();
float2 get_sample_position(uint);
} // namespace metal

__cw_for(sampler) {
namespace __cw {
#include "image_format.h"
namespace ir = cw::ir;
using namespace metal;

struct sampler_options : ir::Sampler {
  border_color colour = border_color::transparent_black;
  bool hasBorder = false;

  constexpr void set(int axis, int mode) {
    addressing[axis] = ir::Addressing(mode & 7);
    hasBorder |= mode == int(address::clamp_to_border);
  }
  constexpr void set(address a) { for (int axis = 0; axis < 3; ++axis) set(axis, int(a)); }
  constexpr void set(s_address a) { set(0, int(a)); }
  constexpr void set(t_address a) { set(1, int(a)); }
  constexpr void set(r_address a) { set(2, int(a)); }
  constexpr void set(coord a) { normalised = a == coord::normalized; }
  constexpr void set(filter a) { magnify = minify = ir::Filter(a); }
  constexpr void set(min_filter a) { minify = ir::Filter(a); }
  constexpr void set(mag_filter a) { magnify = ir::Filter(a); }
  constexpr void set(mip_filter a) { levelFilter = ir::LevelFilter(a); }
  constexpr void set(border_color a) { colour = a; }
  constexpr void set(compare_func a) { comparison = ir::Comparison(a); }
  constexpr void set(max_anisotropy) {}
  constexpr void set(lod_clamp a) {
    minLevel = a.__least < 63 ? 64 * a.__least : 4095;
    maxLevel = a.__most < 63 ? 64 * a.__most : 4095;
  }
  template <class... Options> constexpr ulong with(Options... options) {
    set(coord::normalized), set(address::clamp_to_edge), (set(options), ...);
    border = hasBorder ? ir::Border(colour) : ir::Border::Zero;
    return handle();
  }
};
} // namespace __cw

namespace metal {
struct sampler {
  ulong __handle;
  template <class... Options, class =
      decltype((__cw::sampler_options().set(__cw::make<Options>()), ...))>
  constexpr sampler(Options... options) : __handle(__cw::sampler_options().with(options...)) {}
};
} // namespace metal
}

__cw_for(__texture) {
namespace __cw {
extern "C" int query_(ulong, int) __asm__("cw.image.query");
extern "C" ulong level_(ulong, int) __asm__("cw.image.level");
extern "C" device void* address_(ulong, int, int, int, int) __asm__("cw.image.address");
extern "C" int4 read_(ulong, ulong, int, int, int, int) __asm__("cw.image.read");
extern "C" void write_(ulong, int, int, int, int4) __asm__("cw.image.write");
extern "C" int4 sample_(ulong, ulong, int, float4, int4) __asm__("cw.image.sample");
extern "C" int4 sample_level_(ulong, ulong, int, float4, int4,
    float) __asm__("cw.image.sample_level");
extern "C" int4 gather_(ulong, ulong, float4, int4, int) __asm__("cw.image.gather");
extern "C" float4 cube_(float4) __asm__("cw.image.cube");

/// `Texel` is a vector of four T, or for a depth texture one.
template <class T, class Texel, int Dimensions>
struct __texture {
  typedef conditional_t<__is_floating_point(T), float4, conditional_t<__is_signed(T), int4,
      uint4>> Colour;
  ulong __handle = 0;

  uint get_width(uint lod = 0) const { return query_(at(lod), 0); }
  uint get_height(uint lod = 0) const { return query_(at(lod), 1); }
  uint get_depth(uint lod = 0) const { return query_(at(lod), 2); }
  uint get_num_mip_levels() const { return query_(__handle, 3); }
  uint get_num_samples() const { return 1; }
  void fence() const { fence_(4, 2, 4); }

  ulong at(uint lod) const { return lod ? level_(__handle, lod) : __handle; }
  static vec<T, 4> all_of(int4 bits) { return vec<T, 4>(as_type<Colour>(bits)); }
  static Texel texel(int4 bits) {
    if constexpr (__width<Texel> == 1) return all_of(bits).x;
    else return all_of(bits);
  }
  Texel load(int3 p, uint lod) const { return texel(read_(at(lod), 0, 3, p.x, p.y, p.z)); }
  void store(Texel colour, int3 p, uint lod) const {
    write_(at(lod), p.x, p.y, p.z, as_type<int4>(Colour(vec<T, 4>(colour))));
  }

  struct Choices { int4 offset = 0; float detail = 0, least = -__builtin_inff();
      bool hasDetail = false; };
  void choose(Choices& to, int2 offset) const { to.offset.xy = offset; }
  void choose(Choices& to, int3 offset) const { to.offset.xyz = offset; }
  void choose(Choices& to, level a) const { to.detail = a.__value, to.hasDetail = true; }
  void choose(Choices& to, bias a) const { choose(to, level(a.__value)); }
  void choose(Choices& to, min_lod_clamp a) const { to.least = a.__value, to.hasDetail = true; }
  void choose(Choices& to, gradient2d a) const {
      choose(to, gradient3d(float3(a.__x, 0), float3(a.__y, 0))); }
  void choose(Choices& to, gradientcube a) const {
      choose(to, gradient2d(length(a.__x) / 2 * float2(1, 0), length(a.__y) / 2 * float2(0, 1))); }
  void choose(Choices& to, gradient3d a) const {
    const float3 size(get_width(), get_height(), get_depth());
    choose(to, level(log2(fmax(length(a.__x * size), length(a.__y * size)))));
  }
  template <class... Options> Texel filter_at(sampler s, float3 p, float reference,
      Options... options) const {
    Choices c;
    (choose(c, options), ...);
    const float4 point(p, reference);
    return texel(c.hasDetail ? sample_level_(__handle, s.__handle, Dimensions, point, c.offset,
        fmax(c.detail, c.least))
                             : sample_(__handle, s.__handle, Dimensions, point, c.offset));
  }
  vec<T, 4> gather_at(sampler s, float3 p, float reference, int2 offset, component c) const {
    return all_of(gather_(__handle, s.__handle, float4(p, reference), int4(offset, 0, 0), int(c)));
  }

  /// Outside the texture, an atomic does nothing and gives 0.
  template <class Update> vec<T, 4> atomically(int3 p, Update update) const {
    device T* const place = (device T*)address_(__handle, p.x, p.y, p.z, sizeof(T));
    return {place ? update(place) : T(0), 0, 0, 1};
  }
};
} // namespace __cw
}

#define __CW_NEEDS(condition, what) __attribute__((diagnose_if(!(condition),                       \
    "this texture's access does not allow " what, "error")))
#define __CW_READS __CW_NEEDS(Access != access::write, "reading")
#define __CW_WRITES __CW_NEEDS(Access == access::write || Access == access::read_write, "writing")
#define __CW_SAMPLES __CW_NEEDS(Access == access::sample, "sampling")

// In these, `where` is the parameters that name a place, and `point` makes x, y and z of them.
#define __CW_TEXEL_UPDATE(f, builtin, where, point)                                                \
  vec<T, 4> f(__CW_LIST where, vec<T, 4> operand) const {                                          \
    return this->atomically(point, [=](device T* place) { return builtin(place, T(operand.x), 0);  \
        }); }
#define __CW_TEXELS(where, point)                                                                  \
  Texel read(__CW_LIST where, uint lod = 0) const __CW_READS { return this->load(point, lod); }    \
  void write(Texel colour, __CW_LIST where, uint lod = 0) const __CW_WRITES {                      \
      this->store(colour, point, lod); }                                                           \
  __CW_TEXEL_ATOMICS(where, point)
#define __CW_TEXEL_ATOMICS(where, point)                                                           \
  __CW_TEXEL_UPDATE(atomic_fetch_add, __atomic_fetch_add, where, point)                            \
  __CW_TEXEL_UPDATE(atomic_fetch_sub, __atomic_fetch_sub, where, point)                            \
  __CW_TEXEL_UPDATE(atomic_fetch_min, __atomic_fetch_min, where, point)                            \
  __CW_TEXEL_UPDATE(atomic_fetch_max, __atomic_fetch_max, where, point)                            \
  __CW_TEXEL_UPDATE(atomic_fetch_and, __atomic_fetch_and, where, point)                            \
  __CW_TEXEL_UPDATE(atomic_fetch_or, __atomic_fetch_or, where, point)                              \
  __CW_TEXEL_UPDATE(atomic_fetch_xor, __atomic_fetch_xor, where, point)                            \
  __CW_TEXEL_UPDATE(atomic_exchange, __atomic_exchange_n, where, point)                            \
  __CW_TEXEL_UPDATE(atomic_store, __atomic_exchange_n, where, point)                               \
  __CW_TEXEL_UPDATE(atomic_min, __atomic_fetch_min, where, point)                                  \
  __CW_TEXEL_UPDATE(atomic_max, __atomic_fetch_max, where, point)                                  \
  vec<T, 4> atomic_load(__CW_LIST where) const {                                                   \
    return this->atomically(point, [](device T* place) { return __atomic_load_n(place, 0); }); }   \
  bool atomic_compare_exchange_weak(__CW_LIST where, vec<T, 4>* expected, vec<T, 4> value) const { \
    const T guess = expected->x;                                                                   \
    *expected = this->atomically(point, [=](device T* place) {                                     \
      T old = guess; __atomic_compare_exchange_n((T*)place, &old, T(value.x), false, 0, 0);        \
          return old; });                                                                          \
    return expected->x == guess; }
#define __CW_SAMPLING(where, point)                                                                \
  template <class... Options> Texel sample(sampler s, __CW_LIST where,                             \
      Options... options) const __CW_SAMPLES {                                                     \
    return this->filter_at(s, point, 0, options...); }                                             \
  template <class... Options> Texel sample_compare(sampler s, __CW_LIST where, float reference,    \
      Options... options) const __CW_SAMPLES {                                                     \
    return this->filter_at(s, point, reference, options...); }                                     \
  vec<T, 4> gather(sampler s, __CW_LIST where, int2 offset = 0, component c =                      \
      component::x) const __CW_SAMPLES {                                                           \
    return this->gather_at(s, point, 0, offset, c); }                                              \
  vec<T, 4> gather(sampler s, __CW_LIST where, component c) const __CW_SAMPLES {                   \
    return this->gather_at(s, point, 0, 0, c); }                                                   \
  vec<T, 4> gather_compare(sampler s, __CW_LIST where, float reference, int2 offset = 0) const     \
      __CW_SAMPLES {                                                                               \
    return this->gather_at(s, point, reference, offset, component::x); }                           \
  float calculate_clamped_lod(sampler, __CW_LIST where) const;                                     \
  float calculate_unclamped_lod(sampler, __CW_LIST where) const;
#define __CW_PLANES(Vector, rest, point)                                                           \
  __CW_TEXELS((u##Vector p __CW_LIST rest), point)                                                 \
      __CW_TEXELS((__CW_SHORT_##Vector p __CW_LIST rest), point)
#define __CW_SHORT_int2 ushort2
#define __CW_SHORT_int3 ushort3

#define __CW_TEXTURE(name, Element, dimensions, layers, defaultAccess, ...) __cw_for(name) {       \
  template <class T, access Access = access::defaultAccess, memory_coherence =                     \
      memory_coherence_threadgroup>                                                                \
  struct name : __cw::__texture<T, Element, dimensions> {                                          \
    typedef Element Texel;                                                                         \
    uint get_array_size() const { return this->get_depth() / layers; }                             \
    __VA_ARGS__                                                                                    \
  }; }
#define __CW_BOTH(suffix, ...)                                                                     \
  __CW_TEXTURE(texture##suffix, __four<T>, __VA_ARGS__) __CW_TEXTURE(depth##suffix, T, __VA_ARGS__)

namespace metal {
template <class T> using __four = vec<T, 4>;
template <class Texture> bool is_null_texture(Texture texture) { return texture.__handle == 0; }

__CW_TEXTURE(texture_buffer, __four<T>, 1, 1, read, __CW_TEXELS((uint p), int3(p, 0, 0)))
__CW_TEXTURE(texture1d, __four<T>, 1, 1, sample, __CW_TEXELS((uint p), int3(p, 0, 0))
             __CW_SAMPLING((float p), float3(p, 0, 0)))
__CW_TEXTURE(texture1d_array, __four<T>, 1, 1, sample, __CW_TEXELS((uint p, uint layer), int3(p,
    0, layer))
             __CW_SAMPLING((float p, uint layer), float3(p, 0, layer)))
__CW_TEXTURE(texture3d, __four<T>, 3, 1, sample, __CW_PLANES(int3, (), int3(p))
    __CW_SAMPLING((float3 p), p))
__CW_BOTH(2d, 2, 1, sample, __CW_PLANES(int2, (), int3(p, 0))
    __CW_SAMPLING((float2 p), float3(p, 0)))
__CW_BOTH(2d_array, 2, 1, sample, __CW_PLANES(int2, (, uint layer), int3(p, layer))
          __CW_SAMPLING((float2 p, uint layer), float3(p, layer)))
__CW_BOTH(cube, 2, 6, sample, __CW_PLANES(int2, (, uint face), int3(p, face))
          __CW_SAMPLING((float3 p), __cw::cube_(float4(p, 0)).xyz))
__CW_BOTH(cube_array, 2, 6, sample, __CW_PLANES(int2, (, uint face, uint layer), int3(p,
    6 * layer + face))
          __CW_SAMPLING((float3 p, uint layer), __cw::cube_(float4(p, layer)).xyz))
// No texture has more than one sample.
__CW_BOTH(2d_ms, 2, 1, read, __CW_PLANES(int2, (), int3(p, 0)))
__CW_BOTH(2d_ms_array, 2, 1, read, __CW_PLANES(int2, (, uint layer), int3(p, layer)))
} // namespace metal
