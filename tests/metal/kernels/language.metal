// The expected values are those of the Metal Shading Language Specification.
#include "check.h"

#include <simd/simd.h>

#define LAYOUT(T, size, alignment) static_assert(sizeof(T) == size && alignof(T) == alignment, #T)
LAYOUT(bool2, 2, 2); LAYOUT(bool3, 4, 4); LAYOUT(char3, 4, 4); LAYOUT(half3, 8, 8);
LAYOUT(bfloat4, 8, 8); LAYOUT(float3, 16, 16); LAYOUT(long3, 32, 32); LAYOUT(packed_char3, 3, 1);
LAYOUT(packed_half3, 6, 2); LAYOUT(packed_float3, 12, 4); LAYOUT(packed_float4, 16, 4);
LAYOUT(half2x3, 16, 8); LAYOUT(float3x2, 24, 8); LAYOUT(float3x3, 48, 16); LAYOUT(atomic_int, 4, 4);
LAYOUT(simd_float4x4, 64, 16); LAYOUT(size_t, 8, 8);
static_assert(is_same_v<decltype(1.0), float> && is_same_v<decltype(1.0h), half> &&
              is_same_v<decltype(1e2bf), bfloat> && is_same_v<decltype(0x1bf), int>);
static_assert(is_same_v<decltype(float2() < 1), bool2> && is_same_v<decltype(1.0h * 2), half>);
static_assert(numeric_limits<half>::max() == 65504 && numeric_limits<short>::min() == -32768 &&
              numeric_limits<ulong>::max() == ~0ul && numeric_limits<float>::digits10 == 6);
static_assert(float4(float2(1, 2), 3, 4).y == 2 && as_type<uint>(1.0) == 0x3f800000);

template <class T> struct Holder {
  vec<T, 4> all;
  float3 fixed;
  Holder(vec<T, 2> pair) : all(pair, pair.yx), fixed(1, float2(2, 3)) {}
};

template <class V> bool4 templated(V v, packed_int3 p) {
  const int4 settled(int2(1, 2), 3, 4);
  v++, --v, ++v;
  return !(v == V(settled)) && (settled < 4) && (int4(p.zy, p.x, 1) > 0);
}

static int2 takesVector(int2 v) { return v; }

CASE(vectors) {
  const float2 pair(one, 2.5);
  float4 v(pair, 3, -4.5h);
  CHECK(int4(v) == int4(1, 2, 3, -4));
  CHECK(static_cast<half4>(v).wzyx == half4(-4.5, 3, 2.5, 1));
  CHECK((float4)bfloat4(half4(v)) == v);
  CHECK(half(bfloat(one + 0.5h)) == 1.5h);
  CHECK(float4{pair, pair}.zw == pair && float2(one) == 1);
  v.zx = pair, v.zw.y = 7, v[one] += 1;
  CHECK(v.rgba == float4(2.5, 3.5, 1, 7));
  CHECK(Holder<int>(int2(one, 5)).all == int4(1, 5, 5, 1));
  CHECK(Holder<float>(pair).fixed == float3(1, 2, 3));
  CHECK(takesVector({one, 2}) == int2(1, 2));
  int2 n = one;
  CHECK(n++ == 1 && ++n == 3 && n-- == 3);
  CHECK(int4(templated(int4(one), packed_int3(1, 1, 1))) == int4(1, 0, 1, 0));
}

CASE(booleans) {
  const bool4 less = float4(0, 1, 2, NAN) < one;
  CHECK(as_type<uint>(less) == 1);
  CHECK(int4(!less) == int4(0, 1, 1, 1));
  CHECK(as_type<ushort>(bool2(int2(256 * one, 0))) == 1 &&
      as_type<ushort>(bool2(0.5 * one)) == 257);
  int2 filled = one == 1;
  CHECK(filled == 1 && takesVector(one == 1) == 1 && int2(true) == 1);
  filled = one == 1;
  bool2 set{};
  set.y = 4 * one;
  CHECK(filled == 1 && int2(set) == int2(0, 1) && int2(set || less.xw) == 1);
  CHECK(select(int4(5), 6, less) == int4(6, 5, 5, 5));
}

static int divisor(int a, int b) { return b == 0 ? a : divisor(b, a % b); }

CASE(scalars) {
  CHECK(divisor(84 * one, 120) == 12);
  CHECK(1u << (32 + one) == 2 && (uint2(8) >> uint2(33, 2 * one)).x == 4);
  CHECK(int(NAN * one) == 0 && int(-2.9 * one) == -2 && uint(3.9h * one) == 3);
  CHECK(float(bfloat(1 + 0x3p-8 * one)) == 1 + 0x1p-6 && float(bfloat(one) / 3.0bf) == 0x1.56p-2);
  CHECK(bfloat(one) < 2.0bf && int(-bfloat(3 * one)) == -3 && half(2049 * one) == 2048);
}

CASE(packed) {
  if (id > 0)
    return;
  device packed_float3* points = (device packed_float3*)memory;
  points[1] = float3(4, 5, 6);
  points[0] = {one, 2, 3};
  points[0] += points[1] * 2;
  points[1][2] = -points[0].g;
  CHECK(memory[2] == 15 && memory[3] == 4 && memory[5] == -12 && memory[6] == 0);
  CHECK(points[0].zx == float2(15, 9) && dot(points[1], float3(1)) == -3);
  CHECK(int3(points[1]) == int3(4, 5, -12) && half4(points[0], 1).z == 15);
  CHECK((one ? points[1] : float3(0)).z == -12);
  CHECK(2 * points[0] - points[1] == float3(14, 19, 42));
}

constant float2x2 kTurn = float2x2(0, 1, -1, 0);

CASE(matrices) {
  const float3x2 m(float2(one, 2), float2(3, 4), float2(5, 6));
  CHECK(m * float3(1, 10, 100) == float2(531, 642));
  CHECK(float2(1, 10) * m == float3(21, 43, 65));
  CHECK((kTurn * m)[2] == float2(-6, 5) && transpose(m)[1].yz == float2(4, 6));
  CHECK((2 * m - m * 0.5)[1] == float2(4.5, 6) && half3x2(m)[2][1] == 6);
  float2 turned(one, 0);
  turned *= kTurn;
  CHECK(turned == float2(0, -1));
  float4x4 big(2 * one);
  CHECK(big[2] == float4(0, 0, 2, 0));
  big = {{2, 0, 1, 3}, {1, 4, 0, 2}, {0, 5, 3, 1}, {7, 1, 2, 6}};
  big *= one;
  CHECK(determinant(big) == -130 && determinant(float3x3(big[0].xyz, big[1].xyz,
      big[2].xyz)) == 29);
}

struct Placed {
  int value;
  int where() const { return 0; }
  int where() const device { return 1; }
  int where() const threadgroup { return 2; }
  int where() constant;
};
int Placed::where() constant { return 3; }

struct Built {
  int where;
  constexpr Built() thread : where(0) {}
  constexpr Built() constant : where(3) {}
};

template <class T> int spaceOf(thread const T*) { return 0; }
template <class T> int spaceOf(device const T*) { return 1; }
template <class T> int spaceOf(threadgroup const T*) { return 2; }
template <class T> int spaceOf(constant T*) { return 3; }
int second(threadgroup int row[4]) { return row[1]; }

constant Placed kPlaced = {7};
constant Built kBuilt;
constant char* constant kName = "metal";

CASE(spaces) {
  threadgroup Placed shared[2], *other = shared + 1;
  threadgroup int row[4] = {9};
  threadgroup_barrier(mem_flags::mem_threadgroup);
  const Placed own = kPlaced;
  device const Placed& far = *(device const Placed*)ones;
  if (id == 0)
    *other = own, row[1] = 5;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  CHECK(int4(own.where(), far.where(), other->where(), kPlaced.where()) == int4(0, 1, 2, 3));
  CHECK(int4(spaceOf(&own), spaceOf(ones), spaceOf(row), spaceOf(&kPlaced)) == int4(0, 1, 2, 3));
  CHECK((id & 1 ? far : *other).value == (id & 1 ? 0 : 7) && (one ? row[1] : ones[0]) == 5);
  CHECK(second(row) == 5 && *row == 9 && Built().where == 0 && kBuilt.where == 3 &&
      kName[one] == 'e');
}

constant float kRoot = sqrt(2.0) * exp(1.0);
constant array<float2, 2> kDirections = {normalize(float2(3, 4)), float2(cos(0.0), kRoot)};

CASE(computedConstants) {
  NEAR(kDirections[1 - one], float2(0.6, 0.8));
  NEAR(kDirections[one].y, 3.8442);
}

struct Inputs {
  ushort lane [[thread_index_in_simdgroup]];
  uint group [[simdgroup_index_in_threadgroup]];
};

uint3 position [[thread_position_in_grid]];
static uint column() { return position.x + position[2]; }

// The group has 72 threads.
CASE(inputs, Inputs in, ushort3 size [[threads_per_threadgroup]], uint3 grid [[threads_per_grid]],
     uint groups [[simdgroups_per_threadgroup]], uint width [[threads_per_simdgroup]],
     uint quad [[quadgroup_index_in_threadgroup]], uint inQuad [[thread_index_in_quadgroup]]) {
  CHECK(32 * in.group + in.lane == id && 4 * quad + inQuad == id && groups == 3 && width == 32);
  CHECK(column() == id);
  CHECK(size == ushort3(72, 1, 1) && grid == uint3(size));
}

CASE(reductions) {
  const int lane = id % 32, count = id < 64 ? 32 : 8;
  CHECK(simd_sum(int2(lane, one)) == int2(count * (count - 1) / 2, count));
  CHECK(simd_max(half(lane)) == count - 1 && simd_min(uchar(lane + 3)) == 3);
}

CASE(scans) {
  const int lane = id % 32;
  CHECK(simd_prefix_exclusive_sum(float(one)) == lane &&
      simd_prefix_inclusive_sum(one) == lane + 1);
  CHECK(simd_prefix_exclusive_product(lane < 3 ? 2 : 1) == 1 << min(lane, 3));
}

CASE(shuffles) {
  const int lane = id % 32, count = id < 64 ? 32 : 8;
  CHECK(simd_or(1u << lane) == uint(ulong(simd_active_threads_mask())));
  CHECK(simd_shuffle_xor(float3(lane), 5).z == (lane ^ 5) && simd_broadcast(short(lane), 7) == 7);
  CHECK(simd_shuffle_up(lane, 2) == (lane < 2 ? lane : lane - 2));
  CHECK(simd_shuffle_and_fill_down(lane, -lane, 3, 8) == (lane % 8 < 5 ? lane + 3 : 5 - lane));
  if (count == 32)
    CHECK(simd_shuffle_down(lane, 3) == (lane > 28 ? lane : lane + 3));
}

CASE(quads) {
  const int lane = id % 32;
  CHECK(quad_sum(lane) == lane / 4 * 16 + 6 && quad_shuffle_rotate_down(lane % 4,
      1) == (lane + 1) % 4);
  CHECK(ushort(quad_ballot(lane % 4 == 2)) == 4 && quad_prefix_inclusive_sum(one) == lane % 4 + 1);
}

CASE(divergence) {
  const int lane = id % 32, count = id < 64 ? 32 : 8;
  if (lane % 3 == 1) {
    const int sum = simd_sum(one), rank = simd_prefix_exclusive_sum(one), first =
        simd_broadcast_first(lane);
    const bool isFirst = simd_is_first(), every = simd_all(lane % 3 == 1), some =
        simd_any(lane == 0);
    CHECK(sum == (count + 1) / 3 && rank == lane / 3 && first == 1);
    CHECK(isFirst == (lane == 1) && every && !some);
  }
}

CASE(atomics) {
  threadgroup atomic_int most;
  threadgroup atomic_uint bits;
  if (id == 0) {
    atomic_store_explicit(&most, -5, memory_order_relaxed);
    atomic_store_explicit(&bits, 0, memory_order_relaxed);
  }
  threadgroup_barrier(mem_flags::mem_threadgroup);
  device atomic_float* sum = (device atomic_float*)memory;
  atomic_fetch_add_explicit(sum, 0.5, memory_order_relaxed);
  atomic_fetch_max_explicit(&most, int(id) - 80, memory_order_relaxed);
  atomic_fetch_or_explicit(&bits, 1 << id % 8, memory_order_relaxed);
  float old = 0;
  while (!atomic_compare_exchange_weak_explicit(sum + 1, &old, old + 2, memory_order_relaxed,
                                                memory_order_relaxed)) {
  }
  threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
  CHECK(atomic_load_explicit(sum, memory_order_relaxed) == 36 && memory[1] == 144);
  CHECK(atomic_load_explicit(&most, memory_order_relaxed) == -5);
  CHECK(atomic_load_explicit(&bits, memory_order_relaxed) == 255);
}

CASE(packing) {
  const float4 colour(0, one, 0.5, 2);
  CHECK(pack_float_to_unorm4x8(colour) == 0xff80ff00 &&
      pack_half_to_snorm2x16(half2(-one, 0)) == 0x8001);
  CHECK(pack_float_to_srgb_unorm4x8(colour) == 0xffbcff00 &&
      pack_float_to_unorm565(colour.xyx) == 0x7e0);
  CHECK(unpack_snorm4x8_to_float(0x7f008180 * one) == float4(-1, -1, 0, 1));
  NEAR(unpack_unorm10a2_to_float(pack_float_to_unorm10a2(colour)), float4(0, 1, 0.5, 1));
  NEAR(unpack_unorm4x8_srgb_to_float(0x80bc0000 * one), float4(0, 0, 0.5029, 0.502));
}

CASE(geometry) {
  const float3 a(one, 2, 2), up(0, one, 0);
  NEAR(float3(length(a), distance(a, up), length_squared(a)), float3(3, sqrt(6.0), 9));
  CHECK(cross(a, up) == float3(-2, 0, 1) && reflect(a, up) == float3(1, -2, 2));
  CHECK(faceforward(up, a, up) == -up && refract(float3(one, 0, 0), up, 2) == 0);
  NEAR(refract(float2(0.6, -0.8), up.xy, 0.5), float2(0.3, -0.9539));
  int exponent;
  float whole, cosine;
  CHECK(frexp(12.0 * one, exponent) == 0.75 && exponent == 4 && modf(-2.5 * one, whole) == -0.5);
  NEAR(sincos(M_PI_F / 6 * one, cosine), 0.5);
  CHECK(whole == -2 && cosine > 0.866 && nextafter(half(one), 0.0h) == 1 - 0x1p-11);
}

struct Varying {
  float4 position [[position]];
  float2 uv [[user(locn0), flat]];
};
vertex Varying corner(uint index [[vertex_id]]) { return {float4(index), 0}; }
fragment half4 shade(Varying in [[stage_in]], texture2d<half> picture [[texture(0)]]) {
  if (dfdx(in.uv).x > 1)
    discard_fragment();
  return picture.sample(sampler(filter::linear), in.uv);
}
