#version 310 es
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba8, binding = 0) writeonly uniform highp image2D turned;
layout(binding = 1) uniform highp sampler2D picture;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  vec2 place = (vec2(at) + 0.5) / vec2(imageSize(turned)) - 0.5;
  imageStore(turned, at, textureLod(picture, mat2(0.8, 0.1, -0.1, 0.8) * place + 0.5, 0.0));
}
