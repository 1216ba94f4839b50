// Crosswarp's pipeline language. Programs written for Halide 21 include this unchanged.
#pragma once

#include "halide/boundary.h"
#include "halide/generator.h"

// Such programs count on these.
#include <cassert>
#include <cmath>
#include <cstdio>
#include <functional>
#include <iostream>
#include <limits>
#include <set>
#include <sstream>
