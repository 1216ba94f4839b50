// SIMD-group and quad functions, and the matrices that a SIMD-group holds. A quad function is the
// same as its SIMD-group twin, with a Width of 4.
// clang-format off
namespace __cw {
extern "C" uint local_id(int) __asm__("cw.local_id");
extern "C" uint local_size(int) __asm__("cw.local_size");
extern "C" uint ballot(uint members, bool vote) __asm__("cw.subgroup.ballot");
extern "C" uint shuffle_word(uint members, uint value, uint lane) __asm__("cw.subgroup.shuffle");
extern "C" bool has_ptx() __asm__("cw.has_ptx");

inline uint lane() {
  return ((local_id(2) * local_size(1) + local_id(1)) * local_size(0) + local_id(0)) & 31;
}
template <uint Width> uint first_lane() { return Width == 32 ? 0 : lane() & -Width; }
/// The bits of `lanes` for the caller's own group.
template <uint Width> uint own(uint lanes) { return lanes >> first_lane<Width>() & ~0u >> (32 -
    Width); }

template <class T> T shuffle(uint members, T x, uint from) {
  if constexpr (sizeof(T) <= 4) {
    typedef metal::conditional_t<sizeof(T) == 1, uchar, metal::conditional_t<sizeof(T) == 2,
        ushort, uint>> Bits;
    return as_type<T>(Bits(shuffle_word(members, as_type<Bits>(x), from)));
  } else if constexpr (metal::__width<T> > 1) {
    __CW_FOR(i, metal::__width<T>) x[i] = shuffle(members, x[i], from);
    return x;
  } else {
    return as_type<T>(shuffle(members, as_type<uint2>(x), from));
  }
}

/// From a lane of the caller's own group, modulo its width.
template <uint Width, class T> T fetch(T x, uint from) {
  return shuffle(active(), x, first_lane<Width>() + from % Width);
}
template <uint Width, class T> T shift(T x, int by) {
  const uint from = lane() % Width + by;
  const T moved = fetch<Width>(x, from);
  return from < Width ? moved : x;
}
template <class T> T shift_and_fill(T x, T filling, int by, uint modulo) {
  const uint place = (lane() & (modulo - 1)) + by, from =
      (lane() & -modulo) + (place & (modulo - 1));
  const T moved = fetch<32>(x, from), filled = fetch<32>(filling, from);
  return place < modulo ? moved : filled;
}

enum part { whole, inclusive, exclusive };

/// Combines the values of the active lanes of the group, or of those up to the caller.
template <uint Width, part Part, class T, class Combine> T combine(T x, T identity, Combine with) {
  const uint members = active(), self = lane();
  if (members == ~0u) {
    __CW_FOR(step, __builtin_ctz(Width)) {
      const T other = shuffle(~0u, x, Part == whole ? self ^ 1 << step : self - (1 << step));
      x = Part == whole || self % Width >= 1u << step ? with(other, x) : x;
    }
    if (Part != exclusive) return x;
    const T before = shuffle(~0u, x, self - 1);
    return self % Width ? before : identity;
  }
  T result = identity;
#pragma nounroll
  for (uint rest = members; rest != 0; rest &= rest - 1) {
    const uint from = __builtin_ctz(rest);
    const T other = shuffle(members, x, from);
    if (from / Width == self / Width && (Part == whole || from < self + (Part == inclusive)))
      result = with(result, other);
  }
  return result;
}
} // namespace __cw

namespace metal {

template <class T> struct __is_valid_simdgroup_type
    : bool_constant<is_arithmetic_v<T> && !__is_class(T) && !is_same_v<__scalar<T>, bool> &&
                    sizeof(__scalar<T>) <= 4> {};

#define __CW_GROUP_FUNCTION(f, parameters, ...) __cw_for(f) {                                      \
  template <class T, __cw::when<__is_valid_simdgroup_type<T>::value> = true>                       \
  T f parameters { return __VA_ARGS__; } }
#define __CW_COMBINE(f, Width, part, identity, ...)                                                \
  __CW_GROUP_FUNCTION(f, (T x), __cw::combine<Width, __cw::part>(                                  \
      x, T(identity), [](T a, T b) -> T { return __VA_ARGS__; }))

#define __CW_GROUP(group, Width, Vote)                                                             \
  struct group##_vote {                                                                            \
    typedef Vote vote_t;                                                                           \
    vote_t __votes;                                                                                \
    constexpr explicit group##_vote(vote_t votes = 0) : __votes(votes) {}                          \
    constexpr explicit operator vote_t() const { return __votes; }                                 \
    bool all() const { return uint(__votes) == ~0u >> (32 - Width); }                              \
    bool any() const { return __votes != 0; }                                                      \
  };                                                                                               \
  __cw_for(group##_ballot) { inline group##_vote group##_ballot(bool vote) {                       \
    return group##_vote(__cw::own<Width>(__cw::ballot(__cw::active(), vote))); } }                 \
  __cw_for(group##_active_threads_mask) { inline group##_vote group##_active_threads_mask() {      \
    return group##_vote(__cw::own<Width>(__cw::active())); } }                                     \
  __cw_for(group##_any) { inline bool group##_any(bool vote) { return group##_ballot(vote).any();  \
      } }                                                                                          \
  __cw_for(group##_all) { inline bool group##_all(bool vote) { return !group##_any(!vote); } }     \
  __cw_for(group##_is_first) { inline bool group##_is_first() {                                    \
    return __builtin_ctz(__cw::own<Width>(__cw::active())) == __cw::lane() % Width; } }            \
  inline bool group##_is_helper_thread() { return false; }                                         \
  __CW_GROUP_FUNCTION(group##_shuffle, (T x, ushort from), __cw::fetch<Width>(x, from))            \
  __CW_GROUP_FUNCTION(group##_broadcast, (T x, ushort from), __cw::fetch<Width>(x, from))          \
  __CW_GROUP_FUNCTION(group##_broadcast_first, (T x),                                              \
                      __cw::fetch<Width>(x, __builtin_ctz(__cw::own<Width>(__cw::active()))))      \
  __CW_GROUP_FUNCTION(group##_shuffle_xor, (T x, ushort mask), __cw::fetch<Width>(x,               \
      __cw::lane() ^ mask))                                                                        \
  __CW_GROUP_FUNCTION(group##_shuffle_down, (T x, ushort by), __cw::shift<Width>(x, by))           \
  __CW_GROUP_FUNCTION(group##_shuffle_up, (T x, ushort by), __cw::shift<Width>(x, -by))            \
  __CW_GROUP_FUNCTION(group##_shuffle_rotate_down, (T x, ushort by), __cw::fetch<Width>(x,         \
      __cw::lane() + by))                                                                          \
  __CW_GROUP_FUNCTION(group##_shuffle_rotate_up, (T x, ushort by), __cw::fetch<Width>(x,           \
      __cw::lane() - by))                                                                          \
  __CW_GROUP_FUNCTION(group##_shuffle_and_fill_down, (T x, T filling, ushort by, ushort modulo =   \
      Width),                                                                                      \
                      __cw::shift_and_fill(x, filling, by, modulo))                                \
  __CW_GROUP_FUNCTION(group##_shuffle_and_fill_up, (T x, T filling, ushort by, ushort modulo =     \
      Width),                                                                                      \
                      __cw::shift_and_fill(x, filling, -by, modulo))                               \
  __CW_COMBINE(group##_sum, Width, whole, 0, a + b)                                                \
  __CW_COMBINE(group##_product, Width, whole, 1, a * b)                                            \
  __CW_COMBINE(group##_min, Width, whole, x, T(min(a, b)))                                         \
  __CW_COMBINE(group##_max, Width, whole, x, T(max(a, b)))                                         \
  __CW_COMBINE(group##_and, Width, whole, x, a & b)                                                \
  __CW_COMBINE(group##_or, Width, whole, 0, a | b)                                                 \
  __CW_COMBINE(group##_xor, Width, whole, 0, a ^ b)                                                \
  __CW_COMBINE(group##_prefix_inclusive_sum, Width, inclusive, 0, a + b)                           \
  __CW_COMBINE(group##_prefix_exclusive_sum, Width, exclusive, 0, a + b)                           \
  __CW_COMBINE(group##_prefix_inclusive_product, Width, inclusive, 1, a * b)                       \
  __CW_COMBINE(group##_prefix_exclusive_product, Width, exclusive, 1, a * b)
__CW_GROUP(simd, 32, ulong)
__CW_GROUP(quad, 4, ushort)

/// As on Apple's GPUs, the bits 1, 2 and 4 of a lane are those of its row, and the bits 0 and 3
/// choose its pair of columns.
template <class T, int Columns, int Rows = Columns>
struct simdgroup_matrix {
  static_assert(Columns == 8 && Rows == 8, "a simdgroup_matrix is 8 by 8");
  typedef vec<T, 2> storage_type;
  storage_type __pair;

  static uint __row() { return (__cw::lane() >> 1 & 3) | (__cw::lane() >> 2 & 4); }
  static uint __column() { return (__cw::lane() << 1 & 2) | (__cw::lane() >> 1 & 4); }

  simdgroup_matrix() = default;
  template <class U, __cw::when<__is_arithmetic(U)> = true>
  simdgroup_matrix(U diagonal)
      : __pair{__row() == __column() ? T(diagonal) :
          T(0), __row() == __column() + 1 ? T(diagonal) : T(0)} {}
  storage_type& thread_elements() { return __pair; }
  const storage_type& thread_elements() const { return __pair; }
};
typedef simdgroup_matrix<half, 8, 8> simdgroup_half8x8;
typedef simdgroup_matrix<bfloat, 8, 8> simdgroup_bfloat8x8;
typedef simdgroup_matrix<float, 8, 8> simdgroup_float8x8;

template <class T, int Columns, int Rows = Columns, class U>
simdgroup_matrix<T, Columns, Rows> make_filled_simdgroup_matrix(U value) {
  simdgroup_matrix<T, Columns, Rows> result;
  result.__pair = T(value);
  return result;
}

__cw_for(__matrix_place) {
inline ulong __matrix_place(int i, ulong stride, ulong2 origin, bool transposed) {
  const uint row = simdgroup_float8x8::__row(), column = simdgroup_float8x8::__column() + i;
  return (origin.y + (transposed ? column : row)) * stride + origin.x + (transposed ? row : column);
}
}
__cw_for(simdgroup_load) {
template <class T>
void simdgroup_load(simdgroup_matrix<T, 8, 8>& to, const __cw::just<T>* from, ulong stride = 8,
                    ulong2 origin = 0, bool transposed = false) {
  to.__pair = {from[__matrix_place(0, stride, origin, transposed)],
               from[__matrix_place(1, stride, origin, transposed)]};
}
}
__cw_for(simdgroup_store) {
/// The SIMD-group stores as one, so any of its threads may then read what it wrote.
template <class T>
void simdgroup_store(simdgroup_matrix<T, 8, 8> from, __cw::just<T>* to, ulong stride = 8,
                     ulong2 origin = 0, bool transposed = false) {
  __cw::meet(~0u);
  to[__matrix_place(0, stride, origin, transposed)] = from.__pair.x;
  to[__matrix_place(1, stride, origin, transposed)] = from.__pair.y;
  __cw::meet(~0u);
}
}

/// NVIDIA's layout has a lane's bits 1 and 3 the other way round, and B transposed.
template <class T> float2 __tensor_product(vec<T, 2> a, vec<T, 2> b) {
  const uint lane = __cw::lane(), swapped = (lane & 0x15) | (lane << 2 & 8) | (lane >> 2 & 2);
  const uint holder = (lane << 2 & 4) | (lane << 3 & 16) | (lane >> 3 & 1) | (lane >> 1 & 8);
  const uint left = __cw::shuffle_word(~0u, as_type<uint>(a), swapped);
  const uint2 rows = uint2(__cw::shuffle_word(~0u, as_type<uint>(b), holder),
                           __cw::shuffle_word(~0u, as_type<uint>(b),
                               holder + 2)) >> (lane << 2 & 16);
  const uint right = (rows.x & 0xffff) | rows.y << 16;
  float x = 0, y = 0, z = 0, w = 0;
#define __CW_MMA(type)                                                                             \
  __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f32." type "." type                           \
                   ".f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"                             \
                   : "+f"(x), "+f"(y), "+f"(z), "+f"(w) : "r"(left), "r"(0), "r"(right))
  if constexpr (is_same_v<T, half>) __CW_MMA("f16");
  else __CW_MMA("bf16");
  return __cw::shuffle(~0u, float2(x, y), swapped);
}

/// A pair as the words that shuffles move. Made ahead, they let a device exchange them all at once.
template <class T> struct __words {
  uint first, second = 0;
  __words(vec<T, 2> pair) {
    if constexpr (sizeof(T) == 2) first = as_type<uint>(pair);
    else first = as_type<uint>(pair.x), second = as_type<uint>(pair.y);
  }
  float2 of(uint lane) const {
    const uint word = __cw::shuffle_word(~0u, first, lane);
    if constexpr (sizeof(T) == 2) return float2(as_type<vec<T, 2>>(word));
    else return {as_type<T>(word), as_type<T>(__cw::shuffle_word(~0u, second, lane))};
  }
};

template <class R, class A, class B, class C>
void simdgroup_multiply_accumulate(simdgroup_matrix<R, 8, 8>& d, simdgroup_matrix<A, 8, 8> a,
                                   simdgroup_matrix<B, 8, 8> b, simdgroup_matrix<C, 8, 8> c) {
  float2 sum(c.__pair);
  if constexpr (is_same_v<A, B> && sizeof(A) == 2)
    if (__cw::has_ptx()) {
      d.__pair = vec<R, 2>(sum + __tensor_product<A>(a.__pair, b.__pair));
      return;
    }
  const uint inRow = __cw::lane() & 0x16, inColumn = __cw::lane() & 9;
  const __words<A> rows(a.__pair);
  const __words<B> columns(b.__pair);
  __CW_FOR(k, 4) {
    const float2 left = rows.of(inRow | (k & 1) | (k << 2 & 8));
    const uint holder = inColumn | (k << 2 & 4) | (k << 3 & 16);
    sum += left.x * columns.of(holder);
    sum += left.y * columns.of(holder + 2);
  }
  d.__pair = vec<R, 2>(sum);
}

template <class R, class A, class B>
void simdgroup_multiply(simdgroup_matrix<R, 8, 8>& d, simdgroup_matrix<A, 8, 8> a,
                        simdgroup_matrix<B, 8, 8> b) {
  simdgroup_multiply_accumulate(d, a, b, make_filled_simdgroup_matrix<R, 8, 8>(0));
}

template <class T>
simdgroup_matrix<T, 8, 8> operator*(simdgroup_matrix<T, 8, 8> a, simdgroup_matrix<T, 8, 8> b) {
  simdgroup_multiply(a, a, b);
  return a;
}

} // namespace metal

// What Apple's own header is made of. Libraries that add overloads call these.
#define __CW_GROUP_BUILTIN(f) __cw_for(__metal_simd_##f) {                                         \
  template <class... T> auto __metal_simd_##f(T... arguments) {                                    \
      return metal::simd_##f(arguments...); } }
__CW_GROUP_BUILTIN(broadcast) __CW_GROUP_BUILTIN(shuffle) __CW_GROUP_BUILTIN(shuffle_xor)
__CW_GROUP_BUILTIN(shuffle_down) __CW_GROUP_BUILTIN(shuffle_up)
    __CW_GROUP_BUILTIN(shuffle_rotate_down)
__CW_GROUP_BUILTIN(shuffle_rotate_up) __CW_GROUP_BUILTIN(shuffle_and_fill_down)
__CW_GROUP_BUILTIN(shuffle_and_fill_up) __CW_GROUP_BUILTIN(sum) __CW_GROUP_BUILTIN(product)
__CW_GROUP_BUILTIN(min) __CW_GROUP_BUILTIN(max) __CW_GROUP_BUILTIN(and) __CW_GROUP_BUILTIN(or)
__CW_GROUP_BUILTIN(prefix_inclusive_sum) __CW_GROUP_BUILTIN(prefix_exclusive_sum)
__CW_GROUP_BUILTIN(prefix_inclusive_product) __CW_GROUP_BUILTIN(prefix_exclusive_product)
template <class T> T __metal_get_simdgroup_size(T) { return 32; }
template <class T> T __metal_get_thread_index_in_simdgroup(T) { return __cw::lane(); }
__cw_for(__metal_simd_xor) {
template <class T> T __metal_simd_xor(T x) {
  typedef metal::conditional_t<sizeof(T) == 4, uint, metal::conditional_t<sizeof(T) == 2, ushort,
      T>> Bits;
  return as_type<T>(metal::simd_xor(as_type<Bits>(x)));
}
}
