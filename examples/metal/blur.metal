#include <metal_stdlib>
using namespace metal;

// Four samples between texels make a 3 by 3 binomial filter.
kernel void blur(texture2d<float> in [[texture(0)]], texture2d<float,
    access::write> out [[texture(1)]],
                 uint2 at [[thread_position_in_grid]]) {
  constexpr sampler between(coord::pixel, filter::linear, address::clamp_to_edge);
  float4 sum = 0;
  for (uint corner = 0; corner < 4; ++corner)
    sum += in.sample(between, float2(at + uint2(corner % 2, corner / 2)));
  out.write(sum / 4, at);
}
