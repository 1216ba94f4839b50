"""Generates OpenCL C kernels that have one right result, and compares devices on them."""
