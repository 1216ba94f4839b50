"""The pipeline language, with the names that Halide's own Python bindings have.

>>> import numpy, crosswarp.halide as hl
>>> x, y = hl.Var("x"), hl.Var("y")
>>> ramp = hl.Func("ramp")
>>> ramp[x, y] = x + 10 * y
>>> numpy.asarray(ramp.parallel(y).realize([3, 2])).tolist()
[[0, 1, 2], [10, 11, 12]]
"""

# ruff: noqa: I001, RUF022
# fmt: off
from .._errors import Error as HalideError
from . import BoundaryConditions
from ._buffer import Buffer
from ._expr import _, _0, _1, _2, _3, Expr, Range, RDom, RVar, Var, vars
from ._func import Func, FuncRef, evaluate, funcs, lambda_func
from ._functions import (
    abs, absd, acos, acosh, argmax, argmin, asin, asinh, atan, atan2, atanh, cast, ceil, clamp, cos,
    cosh, count_leading_zeros, count_trailing_zeros, div_round_to_zero, erf, exp, f16, f32, f64,
    fast_cos, fast_exp, fast_inverse, fast_inverse_sqrt, fast_log, fast_pow, fast_sin, floor, fract,
    hypot, i16, i16_sat, i32, i32_sat, i64, i64_sat, i8, i8_sat, is_finite, is_inf, is_nan, lerp,
    likely, log, logical_not, max, maximum, min, minimum, mod_round_to_zero, mux, popcount, pow,
    print, print_when, product, random_float, random_int, random_uint, reinterpret, require, round,
    saturating_add, saturating_cast, saturating_sub, select, sin, sinh, sqrt, strict_float, sum,
    tan, tanh, trunc, u16, u16_sat, u32, u32_sat, u64, u64_sat, u8, u8_sat, undef,
)
from ._param import ImageParam, OutputImageParam, Param
from ._pipeline import AutoschedulerParams, AutoSchedulerResults, Pipeline
from ._schedule import LoopLevel, Stage
from ._types import (
    Bool, Float, Int, MemoryType, TailStrategy, Target, TargetFeature, Type, UInt, get_host_target,
    get_jit_target_from_environment, get_target_from_environment,
)

__all__ = [
    "AutoSchedulerResults", "AutoschedulerParams", "Bool", "BoundaryConditions", "Buffer", "Expr",
    "Float", "Func", "FuncRef", "HalideError", "ImageParam", "Int", "LoopLevel", "MemoryType",
    "OutputImageParam", "Param", "Pipeline", "RDom", "RVar", "Range", "Stage", "TailStrategy",
    "Target", "TargetFeature", "Type", "UInt", "Var", "_", "_0", "_1", "_2", "_3", "abs", "absd",
    "acos", "acosh", "argmax", "argmin", "asin", "asinh", "atan", "atan2", "atanh", "cast", "ceil",
    "clamp", "cos", "cosh", "count_leading_zeros", "count_trailing_zeros", "div_round_to_zero",
    "erf", "evaluate", "exp", "f16", "f32", "f64", "fast_cos", "fast_exp", "fast_inverse",
    "fast_inverse_sqrt", "fast_log", "fast_pow", "fast_sin", "floor", "fract", "funcs",
    "get_host_target", "get_jit_target_from_environment", "get_target_from_environment", "hypot",
    "i16", "i16_sat", "i32", "i32_sat", "i64", "i64_sat", "i8", "i8_sat", "is_finite", "is_inf",
    "is_nan", "lambda_func", "lerp", "likely", "log", "logical_not", "max", "maximum", "min",
    "minimum", "mod_round_to_zero", "mux", "popcount", "pow", "print", "print_when", "product",
    "random_float", "random_int", "random_uint", "reinterpret", "require", "round",
    "saturating_add", "saturating_cast", "saturating_sub", "select", "sin", "sinh", "sqrt",
    "strict_float", "sum", "tan", "tanh", "trunc", "u16", "u16_sat", "u32", "u32_sat", "u64",
    "u64_sat", "u8", "u8_sat", "undef", "vars",
]
