"""An ordinary moderngl program. It prints its renderer if the results are right."""

import moderngl
import numpy as np

context = moderngl.create_context(standalone=True, backend="egl", require=430)
shader = context.compute_shader("""#version 430
layout(local_size_x = 8, local_size_y = 8) in;
layout(std430, binding = 1) buffer Sums { float sums[]; };
layout(rgba32f, binding = 0) writeonly uniform image2D scaled;
uniform sampler2D picture;
uniform vec4 gain;
void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  vec4 colour = texelFetch(picture, at, 0) * gain;
  imageStore(scaled, at, colour);
  sums[at.y * 16 + at.x] = dot(colour, vec4(1));
}""")
pixels = np.random.default_rng(1).integers(0, 256, (16, 16, 3), np.uint8)
context.texture((16, 16), 3, pixels.tobytes()).use(2)
scaled = context.texture((16, 16), 4, dtype="f4")
scaled.bind_to_image(0, read=False, write=True)
sums = context.buffer(reserve=4 * 256)
sums.bind_to_storage_buffer(1)
shader["picture"].value = 2
shader["gain"].value = (1, 2, 3, 4)
shader.run(2, 2)

expected = np.dstack([pixels / 255, np.ones((16, 16))]) * [1, 2, 3, 4]
assert np.allclose(np.frombuffer(scaled.read(), "f4"), expected.ravel())
assert np.allclose(np.frombuffer(sums.read(), "f4"), expected.sum(2).ravel())
assert context.error == "GL_NO_ERROR"
with context.query(time=True) as query:
    shader.run(2, 2)
assert query.elapsed > 0
print(context.info["GL_RENDERER"])
