#include "standard.hpp"

#include <gtest/gtest.h>

#include <random>
