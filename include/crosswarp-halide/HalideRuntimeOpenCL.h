/* For halide_opencl_device_interface. Crosswarp gives out no native handles. */
#pragma once

#include "HalideRuntime.h"
