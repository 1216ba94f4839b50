// Type traits and numeric limits.
// clang-format off
namespace metal {

template <class T, T Value> struct integral_constant {
  static constexpr constant T value = Value;
  typedef T value_type;
  typedef integral_constant type;
  constexpr operator T() const { return Value; }
  constexpr T operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <bool Condition, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool Condition, class T = void> using enable_if_t = typename enable_if<Condition,
    T>::type;
template <bool Condition, class T, class F> struct conditional { typedef T type; };
template <class T, class F> struct conditional<false, T, F> { typedef F type; };
template <bool Condition, class T, class F>
using conditional_t = typename conditional<Condition, T, F>::type;

template <class T> struct __scalar_of { typedef T type; enum { width = 1 }; };
template <class T, int N> struct __scalar_of<vec<T, N>> {
  typedef conditional_t<__is_same(T, char8_t), bool, T> type;
  enum { width = N };
};
template <class T, int N> struct __scalar_of<packed_vec<T, N>> : __scalar_of<vec<T, N>> {};
template <class T> using __scalar = typename __scalar_of<__remove_cv(T)>::type;
template <class T> constexpr constant int __width = __scalar_of<__remove_cv(T)>::width;
template <class T, class S>
using __like = conditional_t<__width<T> == 1, S, vec<S, __width<T>>>;

template <class T> struct __without_space { typedef T type; };
template <class T> struct __without_space<device T> { typedef T type; };
template <class T> struct __without_space<threadgroup T> { typedef T type; };
template <class T> struct __without_space<constant T> { typedef T type; };

#define __CW_TRANSFORM(name, ...)                                                                  \
  template <class T> struct name { typedef __VA_ARGS__ type; };                                    \
  template <class T> using name##_t = typename name<T>::type;
__CW_TRANSFORM(remove_const, __remove_const(T))
__CW_TRANSFORM(remove_volatile, __remove_volatile(T))
__CW_TRANSFORM(remove_cv, __remove_cv(T))
__CW_TRANSFORM(remove_reference, __remove_reference_t(T))
__CW_TRANSFORM(remove_pointer, __remove_pointer(T))
__CW_TRANSFORM(remove_extent, __remove_extent(T))
__CW_TRANSFORM(remove_all_extents, __remove_all_extents(T))
__CW_TRANSFORM(remove_addrspace, typename __without_space<T>::type)
__CW_TRANSFORM(add_const, const T)
__CW_TRANSFORM(add_volatile, volatile T)
__CW_TRANSFORM(add_cv, const volatile T)
__CW_TRANSFORM(add_pointer, __add_pointer(T))
__CW_TRANSFORM(add_lvalue_reference, __add_lvalue_reference(T))
__CW_TRANSFORM(add_rvalue_reference, __add_rvalue_reference(T))
__CW_TRANSFORM(decay, remove_addrspace_t<__decay(T)>)
__CW_TRANSFORM(underlying_type, __underlying_type(T))
__CW_TRANSFORM(make_scalar, __scalar<T>)
__CW_TRANSFORM(make_signed, __like<T, __make_signed(__scalar<T>)>)
__CW_TRANSFORM(make_unsigned, __like<T, __make_unsigned(__scalar<T>)>)

template <class T> __add_rvalue_reference(T) declval();
template <class T, class... More> struct common_type { typedef decay_t<T> type; };
template <class T, class U, class... More> struct common_type<T, U, More...>
    : common_type<decltype(true ? __cw::make<T>() : __cw::make<U>()), More...> {};
template <class... T> using common_type_t = typename common_type<T...>::type;

#define __CW_PROPERTY(name, ...)                                                                   \
  template <class T> struct name : bool_constant<(__VA_ARGS__)> {};                                \
  template <class T> constexpr constant bool name##_v = name<T>::value;
__CW_PROPERTY(is_void, __is_void(T))
__CW_PROPERTY(is_null_pointer, __is_same(__remove_cv(T), nullptr_t))
__CW_PROPERTY(is_integral, __is_integral(__scalar<T>))
__CW_PROPERTY(is_floating_point, __is_floating_point(__scalar<T>))
__CW_PROPERTY(is_arithmetic, __is_arithmetic(__scalar<T>))
__CW_PROPERTY(is_signed, __is_signed(__scalar<T>))
__CW_PROPERTY(is_unsigned, __is_unsigned(__scalar<T>))
__CW_PROPERTY(is_fundamental, __is_fundamental(T))
__CW_PROPERTY(is_scalar, __is_scalar(T))
__CW_PROPERTY(is_vector, __width<T> > 1)
__CW_PROPERTY(is_compound, __is_compound(T))
__CW_PROPERTY(is_array, __is_array(T))
__CW_PROPERTY(is_enum, __is_enum(T))
__CW_PROPERTY(is_union, __is_union(T))
__CW_PROPERTY(is_class, __is_class(T))
__CW_PROPERTY(is_function, __is_function(T))
__CW_PROPERTY(is_pointer, __is_pointer(T))
__CW_PROPERTY(is_reference, __is_reference(T))
__CW_PROPERTY(is_lvalue_reference, __is_lvalue_reference(T))
__CW_PROPERTY(is_rvalue_reference, __is_rvalue_reference(T))
__CW_PROPERTY(is_const, __is_const(T))
__CW_PROPERTY(is_volatile, __is_volatile(T))
__CW_PROPERTY(is_trivially_copyable, __is_trivially_copyable(T))

template <class T, class U> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
template <class T, class U> constexpr constant bool is_same_v = __is_same(T, U);
template <class T, class U> struct is_base_of : bool_constant<__is_base_of(T, U)> {};
template <class T, class U> constexpr constant bool is_base_of_v = __is_base_of(T, U);
/// No other floating-point type becomes a bfloat without a cast.
template <class T, class U> struct is_convertible
    : bool_constant<__is_convertible(T, U) && !(__is_same(U, bfloat) && __is_same(T, float))> {};
template <class T, class U> constexpr constant bool is_convertible_v = is_convertible<T, U>::value;
template <class T, class... A> struct is_constructible :
    bool_constant<__is_constructible(T, A...)> {};
template <class T, class... A> constexpr constant bool is_constructible_v = __is_constructible(T,
    A...);
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <class T> struct rank : integral_constant<size_t, __array_rank(T)> {};
template <class T, uint I = 0> struct extent : integral_constant<size_t, __array_extent(T, I)> {};
template <class T> struct vec_elements : integral_constant<size_t, __width<T>> {};

template <class... T> struct conjunction : bool_constant<(T::value && ...)> {};
template <class... T> struct disjunction : bool_constant<(T::value || ...)> {};
template <class T> struct negation : bool_constant<!T::value> {};
template <class... T> constexpr constant bool conjunction_v = conjunction<T...>::value;
template <class... T> constexpr constant bool disjunction_v = disjunction<T...>::value;
template <class T> constexpr constant bool negation_v = negation<T>::value;
template <class... T> using _conjunction = conjunction<T...>;
template <class... T> using _disjunction = disjunction<T...>;

__cw_for(numeric_limits) {
/// Programs specialise it, as they can Apple's.
template <class T, class = void> struct _numeric_limits_impl {
  static constexpr constant bool is_specialized = false;
  static constexpr T min() { return T(); }
  static constexpr T max() { return T(); }
  static constexpr T lowest() { return T(); }
};

template <class T> struct _numeric_limits_impl<T, enable_if_t<is_arithmetic_v<T>>> {
  typedef __scalar<T> __S;
  template <class V> static constexpr V __pick(V integer, V f16, V bf16, V f32) {
    return is_integral_v<T> ? integer : is_same_v<__S, half> ? f16 : sizeof(__S) == 2 ? bf16 : f32;
  }
  static constexpr T __of_reals(float f16, float bf16, float f32) {
      return T(__pick(0.f, f16, bf16, f32)); }

  static constexpr constant bool is_specialized = true, is_bounded = true,
      is_signed = is_signed_v<T>, is_integer = is_integral_v<T>, is_exact = is_integer,
      is_modulo = is_integer && !is_signed, is_iec559 = !is_integer, has_infinity = !is_integer,
      has_quiet_NaN = !is_integer, has_signaling_NaN = false;
  static constexpr constant int radix = 2,
      digits = __pick<int>(is_same_v<__S, bool> ? 1 : 8 * sizeof(__S) - is_signed, 11, 8, 24),
      digits10 = (digits - !is_integer) * 301 / 1000, max_digits10 = __pick(0, 5, 4, 9),
      min_exponent = __pick(0, -13, -125, -125), min_exponent10 = __pick(0, -4, -37, -37),
      max_exponent = __pick(0, 16, 128, 128), max_exponent10 = __pick(0, 4, 38, 38);

  static constexpr T max() {
    return is_integer ? T(~0ul >> (64 - digits)) : __of_reals(65504, 0x1.fep127, 0x1.fffffep127);
  }
  static constexpr T lowest() {
    if constexpr (is_integer) return is_signed ? T(-max() - 1) : T(0);
    else return -max();
  }
  static constexpr T min() { return is_integer ? lowest() :
      __of_reals(0x1p-14, 0x1p-126, 0x1p-126); }
  static constexpr T epsilon() { return __of_reals(0x1p-10, 0x1p-7, 0x1p-23); }
  static constexpr T round_error() { return __of_reals(0.5, 0.5, 0.5); }
  static constexpr T denorm_min() { return __of_reals(0x1p-24, 0x1p-133, 0x1p-149); }
  static constexpr T infinity() { return is_integer ? T(0) : T(__builtin_inff()); }
  static constexpr T quiet_NaN() { return is_integer ? T(0) : T(__builtin_nanf("")); }
  static constexpr T signaling_NaN() { return quiet_NaN(); }
};

template <class T> struct numeric_limits : _numeric_limits_impl<remove_cv_t<T>> {};
}

} // namespace metal
