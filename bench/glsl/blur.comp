#version 310 es
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba8, binding = 0) writeonly uniform highp image2D blurred;
layout(rgba8, binding = 1) readonly uniform highp image2D picture;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  vec4 sum = vec4(0);
  for (int y = -1; y <= 1; ++y)
    for (int x = -1; x <= 1; ++x)
      sum += imageLoad(picture, clamp(at + ivec2(x, y), ivec2(0), imageSize(picture) - 1));
  imageStore(blurred, at, sum / 9.0);
}
