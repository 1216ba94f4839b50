/* Many programs include this header without using the driver API, which Crosswarp does not have. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000
