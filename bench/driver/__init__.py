"""Drives bin/crosswarp-bench on several OpenCL platforms, and reports on them."""
