// Scalars, vectors and packed vectors. src/frontend/metal/vector_rules.cpp has their operators.
// clang-format off
typedef unsigned char uchar, uint8_t;
typedef unsigned short ushort, uint16_t;
typedef unsigned int uint, uint32_t;
typedef unsigned long ulong, uint64_t, size_t, uintptr_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, ptrdiff_t, intptr_t;
typedef _Float16 half;
typedef __bf16 bfloat;
typedef constant char* __cw_string;

extern "C" bool __cw_is_defined(constant void*);

namespace __cw {
template <bool Condition, class T = void> struct when_type {};
template <class T> struct when_type<true, T> { typedef T type; };
template <bool Condition, class T = bool> using when = typename when_type<Condition, T>::type;
/// Keeps a parameter out of deduction.
template <class T> using just = when<true, T>;
template <class T> T make();
} // namespace __cw

template <class To, class From, __cw::when<sizeof(To) == sizeof(From)> = true>
constexpr To as_type(From x) { return __builtin_bit_cast(To, x); }

__cw_for(initializer_list) {
namespace std {
template <class T> struct initializer_list {
  const T* __first;
  size_t __size;
  constexpr size_t size() const { return __size; }
  constexpr const T* begin() const { return __first; }
  constexpr const T* end() const { return __first + __size; }
};
}
namespace metal { using std::initializer_list; }
}

namespace metal {

using ::as_type, ::uchar, ::ushort, ::uint, ::ulong, ::half, ::bfloat, ::size_t, ::ptrdiff_t,
    ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t,
    ::intptr_t, ::uintptr_t;
typedef decltype(nullptr) nullptr_t;

template <class T, int N> using vec = T __attribute__((ext_vector_type(N)));

/// Repeats `member(space)`, for a method that returns a reference into its object.
#define __CW_SPACES(member) member(thread) member(device) member(threadgroup)

template <class T, int N> struct __components { T __more[N]; };
template <class T> struct __components<T, 2> { union { T x, r; }; union { T y, g; }; };
template <class T> struct __components<T, 3> {
  union { T x, r; }; union { T y, g; }; union { T z, b; };
};
template <class T> struct __components<T, 4> {
  union { T x, r; }; union { T y, g; }; union { T z, b; }; union { T w, a; };
};

template <class T, int N>
struct packed_vec : __components<T, N> {
  typedef vec<T, N> __vector;

  packed_vec() = default;
  constexpr packed_vec(__vector v) : __components<T, N>(__pack(v)) {}
  template <class U, __cw::when<__is_arithmetic(U)> = true>
  constexpr packed_vec(U x) : packed_vec(__vector(x)) {}
  template <class U, __cw::when<!__is_same(vec<U, N>, __vector)> = true>
  constexpr explicit packed_vec(vec<U, N> v) : packed_vec(__vector(v)) {}
  template <class U>
  constexpr explicit packed_vec(packed_vec<U, N> v) : packed_vec(__vector(v)) {}
  template <class A, class B, class... More>
  constexpr packed_vec(A a, B b, More... more) : packed_vec(__vector(a, b, more...)) {}

  constexpr operator __vector() const {
    if constexpr (N == 2) return {this->x, this->y};
    else if constexpr (N == 3) return {this->x, this->y, this->z};
    else if constexpr (N == 4) return {this->x, this->y, this->z, this->w};
    else {
      __vector v = 0;
      for (int i = 0; i < N; ++i) v[i] = this->__more[i];
      return v;
    }
  }

#define __CW_ELEMENT(space)                                                                        \
  space T& operator[](int i) space { return ((space T*)this)[i]; }                                 \
  space const T& operator[](int i) const space { return ((space const T*)this)[i]; }
  __CW_SPACES(__CW_ELEMENT)
  constant T& operator[](int i) constant { return ((constant T*)this)[i]; }

  static constexpr __components<T, N> __pack(__vector v) {
    if constexpr (N == 2) return {{T(v.x)}, {T(v.y)}};
    else if constexpr (N == 3) return {{T(v.x)}, {T(v.y)}, {T(v.z)}};
    else if constexpr (N == 4) return {{T(v.x)}, {T(v.y)}, {T(v.z)}, {T(v.w)}};
    else {
      __components<T, N> all{};
      for (int i = 0; i < N; ++i) all.__more[i] = v[i];
      return all;
    }
  }

#define __CW_PACKED_UPDATE(op)                                                                     \
  template <class U> __vector operator op##=(U other) { return *this = __vector(*this) op other; }
  __CW_PACKED_UPDATE(+) __CW_PACKED_UPDATE(-) __CW_PACKED_UPDATE(*) __CW_PACKED_UPDATE(/)
  __CW_PACKED_UPDATE(%) __CW_PACKED_UPDATE(&) __CW_PACKED_UPDATE(|) __CW_PACKED_UPDATE(^)
  __CW_PACKED_UPDATE(<<) __CW_PACKED_UPDATE(>>)

#define __CW_PACKED_OPERATOR(op)                                                                   \
  template <class U, __cw::when<!__is_class(U) || __is_same(U, packed_vec)> = true>                \
  friend constexpr auto operator op(packed_vec a, U b) { return __vector(a) op b; }                \
  template <class U, __cw::when<!__is_class(U)> = true>                                            \
  friend constexpr auto operator op(U a, packed_vec b) { return a op __vector(b); }
  __CW_PACKED_OPERATOR(+) __CW_PACKED_OPERATOR(-) __CW_PACKED_OPERATOR(*) __CW_PACKED_OPERATOR(/)
  __CW_PACKED_OPERATOR(%) __CW_PACKED_OPERATOR(&) __CW_PACKED_OPERATOR(|) __CW_PACKED_OPERATOR(^)
  __CW_PACKED_OPERATOR(<<) __CW_PACKED_OPERATOR(>>) __CW_PACKED_OPERATOR(==)
  __CW_PACKED_OPERATOR(!=) __CW_PACKED_OPERATOR(<) __CW_PACKED_OPERATOR(>)
  __CW_PACKED_OPERATOR(<=) __CW_PACKED_OPERATOR(>=)

  constexpr __vector operator+() const { return *this; }
  constexpr __vector operator-() const { return -__vector(*this); }
  constexpr __vector operator~() const { return ~__vector(*this); }
};

template <class T, size_t N>
struct array {
  typedef T value_type;
  typedef size_t size_type;
  T __elements[N ? N : 1];

  static constexpr size_t size() { return N; }
  static constexpr size_t max_size() { return N; }
  static constexpr bool empty() { return N == 0; }
  void fill(T value) { for (size_t i = 0; i < N; ++i) __elements[i] = value; }

#define __CW_ARRAY_ACCESS(qualifiers)                                                              \
  constexpr qualifiers T& operator[](size_t i) qualifiers { return __elements[i]; }                \
  constexpr qualifiers T& front() qualifiers { return __elements[0]; }                             \
  constexpr qualifiers T& back() qualifiers { return __elements[N - 1]; }                          \
  constexpr qualifiers T* data() qualifiers { return __elements; }                                 \
  constexpr qualifiers T* begin() qualifiers { return __elements; }                                \
  constexpr qualifiers T* end() qualifiers { return __elements + N; }
#define __CW_ARRAY_SPACE(space) __CW_ARRAY_ACCESS(space) __CW_ARRAY_ACCESS(const space)
  __CW_SPACES(__CW_ARRAY_SPACE)
  __CW_ARRAY_ACCESS(constant)
};

__cw_for(array_ref) {
template <class T>
struct array_ref {
  const T* __first = nullptr;
  size_t __size = 0;

  constexpr array_ref() = default;
  constexpr array_ref(const T* first, size_t size) : __first(first), __size(size) {}
  template <size_t N> constexpr array_ref(const T (&all)[N]) : array_ref(all, N) {}
  template <size_t N> constexpr array_ref(const array<T, N>& all) : array_ref(all.__elements, N) {}
  constexpr size_t size() const { return __size; }
  constexpr bool empty() const { return __size == 0; }
  constexpr const T& operator[](size_t i) const { return __first[i]; }
};
}
__cw_for(make_array_ref) {
template <class T> constexpr array_ref<T> make_array_ref(const T* first, size_t size) {
  return {first, size};
}
template <class T, size_t N> constexpr array_ref<T> make_array_ref(const array<T, N>& all) {
  return all;
}
}

/// The compilers find for themselves what is uniform.
template <class T> using uniform = T;
template <class T> constexpr T make_uniform(T x) { return x; }

} // namespace metal

#define __CW_VECTOR_TYPE(T, n)                                                                     \
  typedef metal::vec<T, n> T##n;                                                                   \
  typedef metal::packed_vec<T, n> packed_##T##n;                                                   \
  namespace metal { using ::T##n, ::packed_##T##n; }
#define __CW_VECTOR_TYPES(T) __CW_VECTOR_TYPE(T, 2) __CW_VECTOR_TYPE(T, 3) __CW_VECTOR_TYPE(T, 4)
#define __CW_SMALL_INTEGERS(each) each(char) each(uchar) each(short) each(ushort)
#define __CW_INTEGERS(each) __CW_SMALL_INTEGERS(each) each(int) each(uint) each(long) each(ulong)
#define __CW_FLOATS(each) each(half) each(float)
__CW_INTEGERS(__CW_VECTOR_TYPES) __CW_FLOATS(__CW_VECTOR_TYPES)
__CW_VECTOR_TYPES(bool) __CW_VECTOR_TYPES(bfloat)

/// Defines a function of vectors from that of their scalars. `apply` is __CW_A, __CW_AB or
/// __CW_ABC.
#define __CW_A(f, i) f(a.i)
#define __CW_AB(f, i) f(a.i, b.i)
#define __CW_ABC(f, i) f(a.i, b.i, c.i)
#define __CW_BODY2(f, apply) { return {apply(f, x), apply(f, y)}; }
#define __CW_BODY3(f, apply) { return {apply(f, x), apply(f, y), apply(f, z)}; }
#define __CW_BODY4(f, apply) { return {apply(f, x), apply(f, y), apply(f, z), apply(f, w)}; }
#define __CW_LIFT1(R, f, A)                                                                        \
  inline R##2 f(A##2 a) __CW_BODY2(f, __CW_A) inline R##3 f(A##3 a) __CW_BODY3(f, __CW_A)          \
  inline R##4 f(A##4 a) __CW_BODY4(f, __CW_A)
#define __CW_LIFT2(R, f, A, B)                                                                     \
  inline R##2 f(A##2 a, B##2 b) __CW_BODY2(f, __CW_AB)                                             \
  inline R##3 f(A##3 a, B##3 b) __CW_BODY3(f, __CW_AB)                                             \
  inline R##4 f(A##4 a, B##4 b) __CW_BODY4(f, __CW_AB)
#define __CW_LIFT3(f, A)                                                                           \
  inline A##2 f(A##2 a, A##2 b, A##2 c) __CW_BODY2(f, __CW_ABC)                                    \
  inline A##3 f(A##3 a, A##3 b, A##3 c) __CW_BODY3(f, __CW_ABC)                                    \
  inline A##4 f(A##4 a, A##4 b, A##4 c) __CW_BODY4(f, __CW_ABC)

/// Repeats `each(type, its scalar, the bool of its width, ...)` for a scalar and its vectors.
#define __CW_VECTORS_OF(T, each, ...)                                                              \
  each(T##2, T, bool2, __VA_ARGS__) each(T##3, T, bool3, __VA_ARGS__) each(T##4, T, bool4,         \
      __VA_ARGS__)
#define __CW_WIDTHS(T, each, ...) each(T, T, bool, __VA_ARGS__)                                    \
    __CW_VECTORS_OF(T, each, __VA_ARGS__)
#define __CW_ALL_FLOATS(...) __CW_WIDTHS(half, __VA_ARGS__) __CW_WIDTHS(float, __VA_ARGS__)
#define __CW_ALL_INTEGERS(...)                                                                     \
  __CW_WIDTHS(char, __VA_ARGS__) __CW_WIDTHS(uchar, __VA_ARGS__) __CW_WIDTHS(short, __VA_ARGS__)   \
  __CW_WIDTHS(ushort, __VA_ARGS__) __CW_WIDTHS(int, __VA_ARGS__) __CW_WIDTHS(uint, __VA_ARGS__)    \
  __CW_WIDTHS(long, __VA_ARGS__) __CW_WIDTHS(ulong, __VA_ARGS__)
#define __CW_UNARY(V, S, B, f, ...) inline V f(V a) { return __VA_ARGS__; }
#define __CW_BINARY(V, S, B, f, ...) inline V f(V a, V b) { return __VA_ARGS__; }
#define __CW_TERNARY(V, S, B, f, ...) inline V f(V a, V b, V c) { return __VA_ARGS__; }
