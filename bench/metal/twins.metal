// Ten of the benchmark's kernels, as they would be written for a Mac.
#include <metal_stdlib>
using namespace metal;

constant uint kTile = 16;

kernel void saxpy(device const float* x, device const float* y, device float* out,
    constant float& a,
                  constant uint& n, uint i [[thread_position_in_grid]]) {
  if (i < n)
    out[i] = a * x[i] + y[i];
}

float normal_cdf(float d) {
  float k = 1.0 / (1.0 + 0.2316419 * fabs(d));
  float series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 +
                 k * (-1.821255978 + k * 1.330274429))));
  float tail = 0.39894228 * exp(-0.5 * d * d) * series;
  return d > 0.0 ? 1.0 - tail : tail;
}

kernel void black_scholes(device const float* price, device const float* strike,
                          device const float* years, device float* call, device float* put,
                          constant float& rate, constant float& volatility,
                          uint i [[thread_position_in_grid]]) {
  float s = price[i], x = strike[i], t = years[i];
  float spread = volatility * sqrt(t);
  float d1 = (log(s / x) + (rate + 0.5 * volatility * volatility) * t) / spread;
  float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
  float discounted = x * exp(-rate * t);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1.0 - n2) - s * (1.0 - n1);
}

kernel void convolution(device const float* in, constant float* weights, device float* out,
                        constant int& width, constant int& height, constant int& radius,
                        uint2 at [[thread_position_in_grid]]) {
  int x = at.x, y = at.y;
  if (x >= width || y >= height)
    return;
  float sum = 0.0;
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    int row = clamp(y + dy, 0, height - 1);
    for (int dx = -radius; dx <= radius; dx++)
      sum += weights[tap++] * in[row * width + clamp(x + dx, 0, width - 1)];
  }
  out[y * width + x] = sum;
}

kernel void jacobi_2d(device const float* in, device float* out, constant uint& width,
                      constant uint& height, uint2 at [[thread_position_in_grid]]) {
  uint i = at.y * width + at.x;
  if (at.x == 0 || at.y == 0 || at.x == width - 1 || at.y == height - 1)
    out[i] = in[i];
  else
    out[i] = 0.25 * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

kernel void mandelbrot(device int* out, constant uint& width, constant float& step,
                       constant int& limit, uint2 at [[thread_position_in_grid]]) {
  float2 c = float2(-2.0, -1.25) + float2(at) * step, z = 0;
  int count = 0;
  while (count < limit && length_squared(z) <= 4.0) {
    z = float2(z.x * z.x - z.y * z.y + c.x, 2.0 * z.x * z.y + c.y);
    count++;
  }
  out[at.y * width + at.x] = count;
}

kernel void matmul_tiled(device const float* a, device const float* b, device float* c,
                         constant uint& n, uint2 at [[thread_position_in_grid]],
                         uint2 own [[thread_position_in_threadgroup]]) {
  threadgroup float tileA[kTile][kTile], tileB[kTile][kTile];
  float sum = 0.0;
  for (uint t = 0; t < n; t += kTile) {
    tileA[own.y][own.x] = a[at.y * n + t + own.x];
    tileB[own.y][own.x] = b[(t + own.y) * n + at.x];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint k = 0; k < kTile; k++)
      sum += tileA[own.y][k] * tileB[k][own.x];
    threadgroup_barrier(mem_flags::mem_threadgroup);
  }
  c[at.y * n + at.x] = sum;
}

kernel void reduce_sum(device const uint* in, device uint* sums, threadgroup uint* partial,
                       uint i [[thread_position_in_grid]],
                           uint own [[thread_position_in_threadgroup]],
                       uint size [[threads_per_threadgroup]],
                           uint group [[threadgroup_position_in_grid]]) {
  partial[own] = in[i];
  threadgroup_barrier(mem_flags::mem_threadgroup);
  for (uint stride = size / 2; stride > 0; stride >>= 1) {
    if (own < stride)
      partial[own] += partial[own + stride];
    threadgroup_barrier(mem_flags::mem_threadgroup);
  }
  if (own == 0)
    sums[group] = partial[0];
}

kernel void transpose(device const float* in, device float* out, constant uint& width,
                      constant uint& height, uint2 own [[thread_position_in_threadgroup]],
                      uint2 group [[threadgroup_position_in_grid]]) {
  threadgroup float tile[kTile][kTile + 1];
  uint2 at = group * kTile + own;
  if (at.x < width && at.y < height)
    tile[own.y][own.x] = in[at.y * width + at.x];
  threadgroup_barrier(mem_flags::mem_threadgroup);

  at = group.yx * kTile + own;
  if (at.x < height && at.y < width)
    out[at.y * height + at.x] = tile[own.x][own.y];
}

kernel void histogram(device const uchar* data, device atomic_uint* bins, constant uint& n,
                      uint first [[thread_position_in_grid]], uint stride [[threads_per_grid]],
                      uint own [[thread_position_in_threadgroup]],
                          uint size [[threads_per_threadgroup]]) {
  threadgroup atomic_uint counts[256];
  for (uint bin = own; bin < 256; bin += size)
    atomic_store_explicit(&counts[bin], 0, memory_order_relaxed);
  threadgroup_barrier(mem_flags::mem_threadgroup);
  for (uint i = first; i < n; i += stride)
    atomic_fetch_add_explicit(&counts[data[i]], 1, memory_order_relaxed);
  threadgroup_barrier(mem_flags::mem_threadgroup);
  for (uint bin = own; bin < 256; bin += size)
    atomic_fetch_add_explicit(&bins[bin], atomic_load_explicit(&counts[bin], memory_order_relaxed),
                              memory_order_relaxed);
}

kernel void scan_doubling(device const uint* in, device uint* out, threadgroup uint* temp,
                          uint i [[thread_position_in_grid]],
                              uint own [[thread_position_in_threadgroup]],
                          uint size [[threads_per_threadgroup]]) {
  temp[own] = in[i];
  threadgroup_barrier(mem_flags::mem_threadgroup);
  for (uint offset = 1; offset < size; offset *= 2) {
    uint before = own >= offset ? temp[own - offset] : 0;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    temp[own] += before;
    threadgroup_barrier(mem_flags::mem_threadgroup);
  }
  out[i] = temp[own];
}
