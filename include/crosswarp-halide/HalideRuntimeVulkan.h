/* For halide_vulkan_device_interface. Crosswarp gives out no native handles. */
#pragma once

#include "HalideRuntime.h"
