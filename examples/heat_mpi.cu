// Heat spreads through a plate. Each MPI rank holds a band of its rows, and swaps the rows at the
// band's edges with its neighbours before every step. Any number of ranks gives the same bytes.
//
//   crosswarp-nvcc -ccbin mpicxx examples/heat_mpi.cu -o heat
//   mpirun -n 4 ./heat plate.f32
#include <mpi.h>

#include <cstdio>
#include <vector>

constexpr int kWidth = 256, kHeight = 190, kSteps = 100;

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

// A band has `rows` rows, between two halo rows. Beyond the plate the temperature is 0.
__global__ void step(const float* now, float* next, int rows) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  if (y > rows)
    return;
  const int at = y * kWidth + x;
  const float left = x > 0 ? now[at - 1] : 0, right = x < kWidth - 1 ? now[at + 1] : 0;
  next[at] = 0.2f * (now[at] + left + right + now[at - kWidth] + now[at + kWidth]);
}

// MPI does not know the device's memory, so rows pass through the host's.
void shift(const float* edge, int to, float* halo, int from) {
  float row[kWidth];
  check(cudaMemcpy(row, edge, sizeof row, cudaMemcpyDeviceToHost));
  MPI_Sendrecv_replace(row, kWidth, MPI_FLOAT, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (from != MPI_PROC_NULL)
    check(cudaMemcpy(halo, row, sizeof row, cudaMemcpyHostToDevice));
}

int main(int argc, char** argv) {
  int rank = 0, ranks = 0, devices = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc != 2 || ranks > kHeight) {
    std::fprintf(stderr, "Usage: %s OUTPUT, on at most %d ranks\n", argv[0], kHeight);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  cudaDeviceProp device;
  check(cudaGetDeviceCount(&devices));
  check(cudaSetDevice(rank % devices));
  check(cudaGetDeviceProperties(&device, rank % devices));
  std::printf("rank %d: %s, multiprocessors: %d\n", rank, device.name, device.multiProcessorCount);

  std::vector<int> starts(ranks), counts(ranks);
  for (int i = 0; i < ranks; ++i) {
    starts[i] = kHeight * i / ranks * kWidth;
    counts[i] = kHeight * (i + 1) / ranks * kWidth - starts[i];
  }
  const int rows = counts[rank] / kWidth;
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;

  // It starts as a chessboard of hot and cold squares.
  std::vector<float> band((rows + 2) * kWidth);
  for (int i = 0, at = starts[rank]; i < counts[rank]; ++i, ++at)
    band[kWidth + i] = (at / kWidth / 32 + at % kWidth / 32) % 2 * 100;
  const size_t bytes = band.size() * sizeof(float);
  float *now = nullptr, *next = nullptr;
  for (float** buffer : {&now, &next}) {
    check(cudaMalloc(buffer, bytes));
    check(cudaMemcpy(*buffer, band.data(), bytes, cudaMemcpyHostToDevice));
  }

  for (int i = 0; i < kSteps; ++i) {
    shift(now + kWidth, above, now + (rows + 1) * kWidth, below);
    shift(now + rows * kWidth, below, now, above);
    step<<<dim3(kWidth / 64, (rows + 3) / 4), dim3(64, 4)>>>(now, next, rows);
    check(cudaGetLastError());
    std::swap(now, next);
  }

  check(cudaMemcpy(band.data(), now, bytes, cudaMemcpyDeviceToHost));
  std::vector<float> plate(kWidth * kHeight);
  MPI_Gatherv(&band[kWidth], counts[rank], MPI_FLOAT, plate.data(), counts.data(), starts.data(),
              MPI_FLOAT, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    std::FILE* file = std::fopen(argv[1], "wb");
    if (!file || !std::fwrite(plate.data(), plate.size() * sizeof(float), 1, file) ||
        std::fclose(file) != 0) {
      std::perror(argv[1]);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
  MPI_Finalize();
}
