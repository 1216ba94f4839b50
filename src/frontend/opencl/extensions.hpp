// The extensions and optional features of OpenCL C: what Clang is told, and what devices report.
#pragma once

#include <array>
#include <string_view>

namespace cw::frontend::opencl {

inline constexpr unsigned kNeedsDouble = 1;
inline constexpr unsigned kNeedsHalf = 2;
inline constexpr unsigned kNeedsLongAtomics = 4;
inline constexpr unsigned kNeedsForwardProgress = 8;

struct Extension {
  std::string_view name;
  unsigned needs = 0;
  unsigned majorVersion = 1;

  [[nodiscard]] constexpr bool isFeature() const { return name.starts_with("__"); }
};

inline constexpr auto kExtensions = std::to_array<Extension>({
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
    {"cl_khr_int64_base_atomics", kNeedsLongAtomics},
    {"cl_khr_int64_extended_atomics", kNeedsLongAtomics},
    {"cl_ext_float_atomics"},
    {"cl_khr_fp16", kNeedsHalf},
    {"cl_khr_fp64", kNeedsDouble},
    {"cl_khr_3d_image_writes"},
    {"cl_khr_depth_images"},
    {"cl_khr_extended_bit_ops"},
    {"cl_khr_integer_dot_product", 0, 2},
    {"cl_khr_subgroups", kNeedsForwardProgress},
    {"cl_khr_subgroup_ballot"},
    {"cl_khr_subgroup_clustered_reduce"},
    {"cl_khr_subgroup_extended_types"},
    {"cl_khr_subgroup_non_uniform_arithmetic"},
    {"cl_khr_subgroup_non_uniform_vote"},
    {"cl_khr_subgroup_rotate"},
    {"cl_khr_subgroup_shuffle"},
    {"cl_khr_subgroup_shuffle_relative"},

    {"__opencl_c_3d_image_writes"},
    {"__opencl_c_atomic_order_acq_rel"},
    {"__opencl_c_atomic_order_seq_cst"},
    {"__opencl_c_atomic_scope_all_devices"},
    {"__opencl_c_atomic_scope_device"},
    {"__opencl_c_ext_fp32_global_atomic_add"},
    {"__opencl_c_ext_fp32_global_atomic_min_max"},
    {"__opencl_c_ext_fp32_local_atomic_add"},
    {"__opencl_c_ext_fp32_local_atomic_min_max"},
    {"__opencl_c_ext_fp64_global_atomic_add", kNeedsDouble | kNeedsLongAtomics},
    {"__opencl_c_ext_fp64_global_atomic_min_max", kNeedsDouble | kNeedsLongAtomics},
    {"__opencl_c_ext_fp64_local_atomic_add", kNeedsDouble | kNeedsLongAtomics},
    {"__opencl_c_ext_fp64_local_atomic_min_max", kNeedsDouble | kNeedsLongAtomics},
    {"__opencl_c_fp64", kNeedsDouble},
    {"__opencl_c_generic_address_space"},
    {"__opencl_c_images"},
    {"__opencl_c_int64"},
    {"__opencl_c_integer_dot_product_input_4x8bit"},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed"},
    {"__opencl_c_program_scope_global_variables"},
    {"__opencl_c_read_write_images"},
    {"__opencl_c_subgroups"},
    {"__opencl_c_work_group_collective_functions"},
});

} // namespace cw::frontend::opencl
