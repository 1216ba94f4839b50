// Kernels on float3, float4 and structs. The host holds each as a run of floats.
#include "workloads.hpp"

#include <numeric>

namespace cw::bench {
namespace {

/// `count` records of `fields` floats, zeroed and then given to `fill` with their index.
Floats records(int count, int fields, auto fill) {
  Floats values(count * fields);
  inParallel(count, [&](int first, int last) {
    for (int i = first; i < last; ++i)
      fill(i, &values[i * fields]);
  });
  return values;
}

double dot(const auto* a, const auto* b, int length) {
  return std::inner_product(a, a + length, b, 0.0);
}

void nbody(Job& job) {
  const int n = job.size(2048, 65536);
  const float softening = 0.01F;
  const Floats bodies = randomFloats(1, 4 * n, 0, 1);
  // Sums over all bodies cancel, so the masses are scaled to keep the error near the tolerance's 1.
  const Floats scaled =
      tabulate<float>(4 * n, [&](int i) { return i % 4 == 3 ? bodies[i] * 16 / n : bodies[i]; });
  const auto attract = [&](int i, float* acceleration) {
    const float* self = &scaled[4 * i];
    for (const float* other = scaled.data(); other != scaled.data() + 4 * n; other += 4) {
      const float d[] = {other[0] - self[0], other[1] - self[1], other[2] - self[2]};
      const float squared = dot(d, d, 3) + softening;
      const float pull = other[3] / (squared * std::sqrt(squared));
      for (int axis = 0; axis < 3; ++axis)
        acceleration[axis] += d[axis] * pull;
    }
  };
  job.launch({{n}, {128}}, job.input(scaled), job.output(records(n, 4, attract), kLongSum),
             LocalBytes{128 * sizeof(cl_float4)}, n, softening);
  job.setFlops(19.0 * n * n);
}

void transformPoints(Job& job) {
  const int n = job.size(1 << 19, 1 << 24);
  const Floats points = randomFloats(1, 4 * n, 0.5F, 2), matrix = randomFloats(2, 16, 0.1F, 1);
  const auto project = [&](int i) {
    const float* point = &points[i / 4 * 4];
    return dot(&matrix[i % 4 * 4], point, 4) / dot(&matrix[12], point, 4);
  };
  job.launch({{n}}, job.input(points), job.input(matrix),
             job.output(tabulate<float>(4 * n, project), kRounding));
}

void particles(Job& job) {
  const int n = job.size(1 << 18, 1 << 23), steps = 8;
  constexpr int kFields = 8, kVelocity = 3, kDrag = 6, kAge = 7;
  const float dt = 0.03125F;
  const Floats in = randomFloats(1, n * kFields, 0, 1);
  const auto advance = [&](int i, float* position) {
    std::copy_n(&in[i * kFields], kFields, position);
    float* velocity = position + kVelocity;
    for (int step = 0; step < steps; ++step) {
      for (int axis = 0; axis < 3; ++axis) {
        velocity[axis] -= (velocity[axis] * position[kDrag] + (axis == 1 ? 9.81F : 0)) * dt;
        position[axis] += velocity[axis] * dt;
      }
      velocity[1] *= position[1] < 0 ? -0.5F : 1;
      position[1] = std::abs(position[1]);
    }
    position[kAge] += steps * dt;
  };
  job.launch({{n}, {128}}, job.input(in),
             job.output(records(n, kFields, advance), {.error = 1e-5, .outliers = 1e-5}), dt,
             steps);
}

void raySpheres(Job& job) {
  const int side = job.size(512, 4096), count = 32;
  constexpr int kFields = 8, kRadius = 3, kColour = 4;
  Floats spheres = randomFloats(1, count * kFields, 0, 1);
  for (int i = 0; i < count * kFields; i += kFields) {
    spheres[i] = 4 * spheres[i] - 2;
    spheres[i + 1] = 4 * spheres[i + 1] - 2;
    spheres[i + 2] = 2 * spheres[i + 2] + 4;
    spheres[i + kRadius] = 0.3F * spheres[i + kRadius] + 0.2F;
  }
  const auto trace = [&](int pixel, float* colour) {
    const int row = pixel / side;
    const double ray[] = {1.0 * (pixel % side) / side - 0.5, 1.0 * row / side - 0.5, 1};
    double nearest = HUGE_VAL;
    for (int i = 0; i < count; ++i) {
      const float* sphere = &spheres[i * kFields];
      const double along = dot(sphere, ray, 3) / std::sqrt(dot(ray, ray, 3));
      const double inside = along * along - dot(sphere, sphere, 3) + std::pow(sphere[kRadius], 2);
      if (inside < 0 || along - std::sqrt(inside) >= nearest)
        continue;
      nearest = along - std::sqrt(inside);
      for (int channel = 0; channel < 4; ++channel)
        colour[channel] = sphere[kColour + channel] * std::sqrt(inside) / sphere[kRadius];
    }
  };
  job.launch({{side, side}, {16, 16}}, job.input(spheres), count,
             job.output(records(side * side, 4, trace), {.error = 2e-3, .outliers = 1e-3}), side);
}

} // namespace

Workloads vectorWorkloads() {
  return {{"nbody", "n-body", nbody},
          {"transform_points", "float4", transformPoints},
          {"particles", "struct", particles},
          {"ray_spheres", "struct", raySpheres}};
}

} // namespace cw::bench
