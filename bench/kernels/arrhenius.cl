#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void arrhenius(global const double* temperature, global double* rate, double exponent,
                      double activation) {
  size_t i = get_global_id(0);
  double t = temperature[i];
  rate[i] = pow(t / 300.0, exponent) * exp(-activation / t);
}
