// Compute programs include this out of habit. Crosswarp has no layers or drawables.
#pragma once

#include <Metal/Metal.hpp>
