// Finds the edges in a picture with the Sobel operator, colour by colour.
//
//   crosswarp run examples/edges.cl --global 480,320 in=examples/mandelbrot.png \
//       out='u8[320,480,4]' --save out=edges.png

// Past the border, the nearest pixel repeats.
float3 pixel(global const uchar4* picture, int x, int y) {
  int width = get_global_size(0), height = get_global_size(1);
  return convert_float3(picture[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)].xyz);
}

kernel void edges(global const uchar4* in, global uchar4* out) {
  int x = get_global_id(0), y = get_global_id(1);
  float3 across = 0, down = 0;
  for (int i = -1; i <= 1; ++i) {
    float weight = i == 0 ? 2 : 1;
    across += weight * (pixel(in, x + 1, y + i) - pixel(in, x - 1, y + i));
    down += weight * (pixel(in, x + i, y + 1) - pixel(in, x + i, y - 1));
  }
  float3 strength = sqrt(across * across + down * down);
  out[y * get_global_size(0) + x] = (uchar4)(convert_uchar3_sat(strength), 255);
}
