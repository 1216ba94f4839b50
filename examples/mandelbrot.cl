// Draws the Mandelbrot set. This is how mandelbrot.png is made:
//
//   crosswarp run examples/mandelbrot.cl --global 480,320 centre=-0.65,0 height=2.3 \
//       out='u8[320,480,4]' --save out=examples/mandelbrot.png

#define MAX_STEPS 48

kernel void mandelbrot(global uchar4* out, float2 centre, float height) {
  int x = get_global_id(0), y = get_global_id(1);
  float2 size = (float2)(get_global_size(0), get_global_size(1));
  float2 c = centre + ((float2)(x, y) - size / 2) * height / size.y;

  float2 z = 0;
  int steps = 0;
  for (; steps < MAX_STEPS && dot(z, z) < 4; ++steps)
    z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

  float3 colour = 128 - 127 * cos(0.3f * steps + (float3)(0.0f, 0.6f, 1.2f));
  if (steps == MAX_STEPS)
    colour = 0;
  out[y * get_global_size(0) + x] = (uchar4)(convert_uchar3_sat(colour), 255);
}
