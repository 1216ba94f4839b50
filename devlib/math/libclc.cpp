// The operations that libclc provides. C++ mangles these names as OpenCL C does.
#define FROM_LIBCLC(name, ...)                                                                     \
  float name(float);                                                                               \
  double name(double);                                                                             \
  float name##F32(float) asm("cw.math." #name ".f32");                                             \
  float name##F32(float x) {                                                                       \
    return name(x);                                                                                \
  }                                                                                                \
  double name##F64(double) asm("cw.math." #name ".f64");                                           \
  double name##F64(double x) {                                                                     \
    return name(x);                                                                                \
  }

FROM_LIBCLC(lgamma)
FROM_LIBCLC(erfc)
