kernel void transform_points(global const float4* points, constant float4* rows,
                             global float4* out) {
  size_t i = get_global_id(0);
  float4 p = points[i];
  float4 q = (float4)(dot(rows[0], p), dot(rows[1], p), dot(rows[2], p), dot(rows[3], p));
  out[i] = q / q.w;
}
