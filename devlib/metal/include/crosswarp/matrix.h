// Matrices, which are columns of vectors.
// clang-format off
namespace metal {

#define __CW_FOR(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

template <class T, int Columns, int Rows = Columns, class = void>
struct matrix {
  typedef vec<T, Rows> __column;
  __column columns[Columns];

  matrix() = default;
  template <class U, __cw::when<__is_arithmetic(U)> = true>
  constexpr matrix(U diagonal) : columns{} {
    __CW_FOR(i, Columns) columns[i] = __unit(i, T(diagonal));
  }
  template <int N = Columns, __cw::when<N == 2> = true>
  constexpr matrix(__column a, __column b) : columns{a, b} {}
  template <int N = Columns, __cw::when<N == 3> = true>
  constexpr matrix(__column a, __column b, __column c) : columns{a, b, c} {}
  template <int N = Columns, __cw::when<N == 4> = true>
  constexpr matrix(__column a, __column b, __column c, __column d) : columns{a, b, c, d} {}
  template <class... U, __cw::when<sizeof...(U) == Columns * Rows> = true>
  constexpr matrix(U... elements) : columns{} {
    const T all[] = {T(elements)...};
    __CW_FOR(i, Columns) columns[i] = __gather(all + i * Rows);
  }
  template <class U>
  constexpr explicit matrix(matrix<U, Columns, Rows> other) : columns{} {
    __CW_FOR(i, Columns) columns[i] = __column(other.columns[i]);
  }

#define __CW_COLUMN(qualifiers)                                                                    \
  constexpr qualifiers __column& operator[](int i) qualifiers { return columns[i]; }
#define __CW_COLUMNS(space) __CW_COLUMN(space) __CW_COLUMN(const space)
  __CW_SPACES(__CW_COLUMNS)
  __CW_COLUMN(constant)

  template <class U> matrix operator+=(U other) { return *this = *this + other; }
  template <class U> matrix operator-=(U other) { return *this = *this - other; }
  template <class U> matrix operator*=(U other) { return *this = *this * other; }
  template <class U> matrix operator/=(U other) { return *this = *this / other; }

#define __CW_BY_COLUMN(head, column)                                                               \
  friend constexpr matrix head {                                                                   \
    matrix result{};                                                                               \
    __CW_FOR(i, Columns) result.columns[i] = column;                                               \
    return result;                                                                                 \
  }
  __CW_BY_COLUMN(operator-(matrix a), -a.columns[i])
  __CW_BY_COLUMN(operator+(matrix a, matrix b), a.columns[i] + b.columns[i])
  __CW_BY_COLUMN(operator-(matrix a, matrix b), a.columns[i] - b.columns[i])
  template <class U, __cw::when<__is_arithmetic(U)> = true>
  __CW_BY_COLUMN(operator*(matrix a, U b), a.columns[i] * T(b))
  template <class U, __cw::when<__is_arithmetic(U)> = true>
  __CW_BY_COLUMN(operator*(U a, matrix b), T(a) * b.columns[i])
  __CW_BY_COLUMN(operator/(matrix a, T b), a.columns[i] / b)

  friend constexpr __column operator*(matrix a, vec<T, Columns> b) {
    __column sum = a.columns[0] * b.x;
    __CW_FOR(i, Columns - 1) sum = sum + a.columns[i + 1] * b[i + 1];
    return sum;
  }
  friend vec<T, Columns> operator*(__column a, matrix b) { return transpose(b) * a; }
  template <int N = Rows, __cw::when<N == Columns> = true>
  friend __column operator*=(__column& a, matrix b) { return a = a * b; }
  template <int N>
  friend constexpr matrix<T, N, Rows> operator*(matrix a, matrix<T, N, Columns> b) {
    matrix<T, N, Rows> product{};
    __CW_FOR(i, N) product.columns[i] = a * b.columns[i];
    return product;
  }

  static constexpr __column __gather(const T* x) {
    if constexpr (Rows == 2) return {x[0], x[1]};
    else if constexpr (Rows == 3) return {x[0], x[1], x[2]};
    else return {x[0], x[1], x[2], x[3]};
  }
  static constexpr __column __unit(int row, T x) {
    T all[4] = {};
    all[row] = x;
    return __gather(all);
  }
};

template <class T, int Columns, int Rows>
matrix<T, Rows, Columns> transpose(matrix<T, Columns, Rows> a) {
  matrix<T, Rows, Columns> result{};
  __CW_FOR(i, Rows) __CW_FOR(j, Columns) result.columns[i][j] = a.columns[j][i];
  return result;
}

__cw_for(determinant) {
template <class T> T determinant(matrix<T, 2, 2> a) { return a[0].x * a[1].y - a[1].x * a[0].y; }
template <class T> T determinant(matrix<T, 3, 3> a) { return dot(a[0], cross(a[1], a[2])); }
template <class T> T determinant(matrix<T, 4, 4> a) {
  const vec<T, 3> upper = a[0].xyz * a[1].w - a[1].xyz * a[0].w;
  const vec<T, 3> lower = a[2].xyz * a[3].w - a[3].xyz * a[2].w;
  return dot(cross(a[0].xyz, a[1].xyz), lower) + dot(cross(a[2].xyz, a[3].xyz), upper);
}
}

#define __CW_MATRIX_TYPES(T, n)                                                                    \
  typedef matrix<T, n, 2> T##n##x2; typedef matrix<T, n, 3> T##n##x3;                              \
      typedef matrix<T, n, 4> T##n##x4;
__CW_MATRIX_TYPES(half, 2) __CW_MATRIX_TYPES(half, 3) __CW_MATRIX_TYPES(half, 4)
__CW_MATRIX_TYPES(float, 2) __CW_MATRIX_TYPES(float, 3) __CW_MATRIX_TYPES(float, 4)

} // namespace metal
