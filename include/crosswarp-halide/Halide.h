// Crosswarp's pipeline language. Programs written for Halide 21 include this unchanged.
#pragma once

#include "halide/boundary.h"
#include "halide/generator.h"
#include "halide/internal.h"
#include "halide/reductions.h"

// Such programs count on these.
#include <array>
#include <atomic>
#include <cassert>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <mutex>
#include <random>
#include <set>
#include <sstream>
#include <stack>
#include <unordered_map>
