// Ten kernels of ../kernels, as a CUDA programmer would write them.
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
constexpr int kTile = 16;

__global__ void saxpy(const float* x, const float* y, float* out, float a, int n) {
  int i = X;
  if (i < n)
    out[i] = a * x[i] + y[i];
}

__device__ float normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
                 k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0.0f ? 1.0f - tail : tail;
}

__global__ void black_scholes(const float* price, const float* strike, const float* years,
                              float* call, float* put, float rate, float volatility) {
  int i = X;
  float s = price[i], x = strike[i], t = years[i];
  float spread = volatility * sqrtf(t);
  float d1 = (logf(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
  float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
  float discounted = x * expf(-rate * t);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}

__global__ void convolution(const float* in, const float* weights, float* out, int width,
                            int height, int radius) {
  int x = X, y = Y;
  if (x >= width || y >= height)
    return;
  float sum = 0.0f;
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    int row = min(max(y + dy, 0), height - 1);
    for (int dx = -radius; dx <= radius; dx++)
      sum += weights[tap++] * in[row * width + min(max(x + dx, 0), width - 1)];
  }
  out[y * width + x] = sum;
}

__global__ void jacobi_2d(const float* in, float* out, unsigned width, unsigned height) {
  size_t x = X, y = Y;
  size_t i = y * width + x;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
    out[i] = in[i];
  else
    out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

__global__ void mandelbrot(int* out, int width, float step, int limit) {
  int px = X, py = Y;
  float cx = -2.0f + px * step, cy = -1.25f + py * step;
  float x = 0.0f, y = 0.0f;
  int count = 0;
  while (count < limit && x * x + y * y <= 4.0f) {
    float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    count++;
  }
  out[py * width + px] = count;
}

__global__ void matmul_tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float tileA[kTile][kTile], tileB[kTile][kTile];
  int tx = threadIdx.x, ty = threadIdx.y;
  int column = X, row = Y;
  float sum = 0.0f;
  for (int t = 0; t < n; t += kTile) {
    tileA[ty][tx] = a[row * n + t + tx];
    tileB[ty][tx] = b[(t + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; k++)
      sum += tileA[ty][k] * tileB[k][tx];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void reduce_sum(const unsigned* in, unsigned* sums) {
  extern __shared__ unsigned partial[];
  partial[threadIdx.x] = in[X];
  __syncthreads();
  for (unsigned stride = blockDim.x / 2; stride > 0; stride >>= 1) {
    if (threadIdx.x < stride)
      partial[threadIdx.x] += partial[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0)
    sums[blockIdx.x] = partial[0];
}

__global__ void transpose(const float* in, float* out, int width, int height) {
  __shared__ float tile[kTile][kTile + 1];
  int lx = threadIdx.x, ly = threadIdx.y;
  int x = blockIdx.x * kTile + lx, y = blockIdx.y * kTile + ly;
  if (x < width && y < height)
    tile[ly][lx] = in[y * width + x];
  __syncthreads();
  x = blockIdx.y * kTile + lx;
  y = blockIdx.x * kTile + ly;
  if (x < height && y < width)
    out[y * height + x] = tile[lx][ly];
}

__global__ void histogram(const unsigned char* data, unsigned* bins, int n) {
  __shared__ unsigned counts[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x)
    counts[bin] = 0;
  __syncthreads();
  for (int i = X; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&counts[data[i]], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x)
    atomicAdd(&bins[bin], counts[bin]);
}

__global__ void scan_doubling(const unsigned* in, unsigned* out) {
  extern __shared__ unsigned temp[];
  int gid = X, lid = threadIdx.x, size = blockDim.x;
  temp[lid] = in[gid];
  __syncthreads();
  for (int offset = 1; offset < size; offset *= 2) {
    unsigned before = lid >= offset ? temp[lid - offset] : 0;
    __syncthreads();
    temp[lid] += before;
    __syncthreads();
  }
  out[gid] = temp[lid];
}
