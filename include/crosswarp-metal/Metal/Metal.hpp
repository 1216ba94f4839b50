// The compute part of metal-cpp, on Crosswarp's devices. docs/metal.md says what differs from a
// Mac.
#pragma once

#include "MTLCommands.hpp"
#include "MTLDevice.hpp"
#include "MTLLibrary.hpp"
#include "MTLResources.hpp"
#include "MTLTypes.hpp"
