#!/usr/bin/env python3
"""Derives the constants and minimax approximations of the maths library. Needs mpmath.

devlib/math/fit.py | clang-format-22 > devlib/math/fitted.hpp
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

Real = Any
Function = Callable[[Real], Real]
Terms = tuple[int, int]  # The number of coefficients in a numerator and in its denominator.

mp.prec = 320
GRID_POINTS = 600


@dataclass(frozen=True)
class Format:
    name: str
    precision: int
    exponent_bits: int
    suffix: str

    def literal(self, value: Real) -> str:
        mantissa, exponent = float(rounded(value, self.precision)).hex().split("p")
        return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"

    def array(self, name: str, values: list[Real]) -> str:
        return (
            f"static constexpr {self.name} {name}[] = {{{', '.join(map(self.literal, values))}}};"
        )


FLOAT = Format("float", 24, 8, "f")
DOUBLE = Format("double", 53, 11, "")


@dataclass(frozen=True)
class Fit:
    """Approximates `target` on [low, high], minimising the largest `weight` times the error."""

    name: str
    meaning: str
    target: Function
    weight: Function | None  # None: the error relative to `target`.
    low: Real
    high: Real
    terms: Terms


def rounded(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +mp.mpf(value)


def split(value: Real, widths: list[int]) -> list[Real]:
    """Parts of the given numbers of bits whose sum is close to `value`."""
    parts: list[Real] = []
    for bits in widths:
        parts.append(rounded(value - sum(parts), bits))
    return parts


def evaluate(coefficients: list[Real], x: Real) -> Real:
    total = mp.zero
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def alternating_extrema(errors: list[Real], count: int) -> list[int]:
    runs = itertools.groupby(range(len(errors)), key=lambda i: errors[i] > 0)
    extrema = [max(run, key=lambda i: abs(errors[i])) for _, run in runs]
    while len(extrema) > count:
        extrema.pop(0 if abs(errors[extrema[0]]) < abs(errors[extrema[-1]]) else -1)
    return extrema


def remez(fit: Fit) -> tuple[list[Real], list[Real], Real]:
    """The numerator, the denominator (which starts with 1) and the weighted error."""
    above, below = fit.terms
    count = above + below
    positions = [mp.sinpi((i + 0.5) / (2 * GRID_POINTS)) ** 2 for i in range(GRID_POINTS)]
    # Our rational functions change fastest at the low end, so their points crowd there.
    xs = [fit.low + (fit.high - fit.low) * (p if below == 1 else p**1.5) for p in positions]
    targets = [fit.target(x) for x in xs]
    weights = [
        abs(fit.weight(x) if fit.weight else 1 / y) for x, y in zip(xs, targets, strict=True)
    ]
    nodes = [(2 * k + 1) * GRID_POINTS // (2 * count) for k in range(count)]
    denominator = [mp.one]

    for _ in range(40):
        # The levelled error multiplies the denominator, for which the last one found stands in.
        for _ in range(1 if below == 1 else 3):
            rows = [
                [xs[i] ** j for j in range(above)]
                + [-targets[i] * xs[i] ** j for j in range(1, below)]
                + [(-1) ** k * evaluate(denominator, xs[i]) / weights[i]]
                for k, i in enumerate(nodes)
            ]
            *solution, level = mp.lu_solve(rows, [targets[i] for i in nodes])
            numerator, denominator = solution[:above], [mp.one, *solution[above:]]
        errors = [
            (evaluate(numerator, x) / evaluate(denominator, x) - y) * weight
            for x, y, weight in zip(xs, targets, weights, strict=True)
        ]
        worst = max(map(abs, errors))
        if worst < 1.01 * abs(level):
            return numerator, denominator, worst
        nodes = alternating_extrema(errors, count)
    raise ArithmeticError(f"{fit.name} does not converge")


def erf_limit(single: bool) -> float:
    """From here on, erf rounds to 1."""
    return 3.92 if single else 5.93


def erfc_limit(single: bool) -> float:
    """From here on, erfc rounds to 0."""
    return 10.1 if single else 27.3


def fits(single: bool) -> Iterator[Fit]:
    def terms(in_float: int, in_double: int) -> Terms:
        return (in_float if single else in_double, 1)

    def series(name: str, f: Function, first: int, reach: tuple[Real, Real], n: Terms) -> Fit:
        """f(x) = f(0) + x + x^2 P(x), or with `first` = 1, f(0) + x P(x)."""
        head = "f(0) + x + x^2" if first == 2 else "f(0) + x"
        return Fit(
            name,
            f"f(x) = {head} P(x)",
            lambda x: (f(x) - f(0) - (first - 1) * x) / x**first,
            lambda x: x**first / f(x),
            *reach,
            n,
        )

    def odd(name: str, f: Function, high: Real, n: Terms) -> Fit:
        return Fit(
            name,
            "f(x) = x + x^3 P(x^2)",
            lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
            lambda z: z**1.5 / f(mp.sqrt(z)),
            0,
            high**2,
            n,
        )

    def even(name: str, f: Function, high: Real, n: Terms, relative: bool = True) -> Fit:
        return Fit(
            name,
            "f(x) = 1 + x^2 P(x^2)",
            lambda z: (f(mp.sqrt(z)) - 1) / z,
            lambda z: z / f(mp.sqrt(z)) if relative else z,
            0,
            high**2,
            n,
        )

    def over_x(name: str, f: Function, high: Real, n: Terms, weight: Function | None = None) -> Fit:
        return Fit(
            name, "f(x) = x P(x^2)", lambda z: f(mp.sqrt(z)) / mp.sqrt(z), weight, 0, high**2, n
        )

    def atanh_tail(name: str, factor: Real, skipped: int, count: int) -> Fit:
        def tail(z: Real) -> Real:
            head = sum(z**k / (2 * k + 1) for k in range(skipped))
            return factor * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - head) / z**skipped

        meaning = (
            f"c atanh(x) = its Taylor series below x^{2 * skipped + 1} + that power times P(x^2)"
        )
        reach = (3 - 2 * mp.sqrt(2)) ** 2
        return Fit(name, meaning, tail, lambda z: z**skipped / factor, 0, reach, (count, 1))

    def around_zero(half_width: Real) -> tuple[Real, Real]:
        return -half_width * 1.0002, half_width * 1.0002

    def exp2(x: Real) -> Real:
        return mp.power(2, x)

    def stirling(z: Real) -> Real:
        x = 1 / mp.sqrt(z)
        return (mp.loggamma(x) - (x - 0.5) * mp.ln(x) + x - mp.ln(2 * mp.pi) / 2) * x

    exp_reach = around_zero(mp.ln2 / 2)
    log_reach = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
    # The quotient of a large angle by pi may be rounded to the wrong neighbour.
    octant = mp.pi / 4 * (1.01 if single else 1.001)

    yield series("kExp", mp.exp, 1, exp_reach, terms(5, 11))
    yield series("kExpm1", mp.expm1, 2, exp_reach, terms(5, 10))
    yield series("kExp2", exp2, 1, around_zero(0.5), terms(5, 11))
    yield series("kPreciseExp2", exp2, 1, around_zero(0.5), terms(6, 11))
    yield series("kExp10", lambda x: 10**x, 1, around_zero(mp.log10(2) / 2), terms(6, 11))
    yield odd("kSinh", mp.sinh, exp_reach[1], terms(2, 5))
    yield even("kCosh", mp.cosh, exp_reach[1], terms(3, 5))
    yield odd("kSin", mp.sin, 2 * octant, terms(4, 8))
    yield over_x("kSinpi", mp.sinpi, 0.5, terms(5, 9))
    yield over_x("kTan", mp.tan, octant, (2, 3) if single else (4, 5))
    yield odd("kAsin", mp.asin, 0.5, terms(5, 12))
    yield odd("kAtan", mp.atan, 1, terms(8, 19))
    yield odd("kAtanNearZero", mp.atan, mp.tan(mp.pi / 8), terms(4, 11))
    yield over_x("kErf", mp.erf, erf_limit(single), (6, 6) if single else (13, 13))
    yield Fit(
        "kErfc",
        "erfc(x) = exp(-x^2) P(x)",
        lambda x: mp.erfc(x) * mp.exp(x * x),
        None,
        0,
        erfc_limit(single),
        (5, 6) if single else (10, 11),
    )
    yield series("kReciprocalFactorial", lambda x: mp.rgamma(1 + x), 1, (0, 1), terms(7, 15))
    yield Fit(
        "kLgamma",
        "lgamma(x + 1/4) = (x - 3/4) (x - 7/4) P(x)",
        lambda x: mp.loggamma(x + 0.25) / ((x - 0.75) * (x - 1.75)),
        None,
        0,
        3.75,
        (5, 6) if single else (11, 11),
    )
    yield Fit(
        "kStirling",
        "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x",
        stirling,
        mp.sqrt,
        0,
        mp.mpf(1) / 16,
        terms(3, 9),
    )
    if single:
        yield atanh_tail("kLog2Tail", 2 / mp.ln2, 1, 3)
        yield series("kLog1p", mp.log1p, 2, log_reach, (8, 1))
        yield series("kFastLog2", lambda x: mp.log1p(x) / mp.ln2, 1, log_reach, (8, 1))
        yield series("kFastExp2", exp2, 1, (0, 1), (5, 1))
        yield over_x("kFastSinTurns", lambda x: mp.sinpi(2 * x), 0.5, (6, 1), lambda _: 1)
        yield even("kFastCosTurns", lambda x: mp.cospi(2 * x), 0.5, (6, 1), relative=False)
    else:
        yield atanh_tail("kLog2Tail", 2 / mp.ln2, 2, 7)
        yield atanh_tail("kTwiceAtanh", 2, 1, 7)


def members(real: Format) -> Iterator[str]:
    full = real.precision
    short = full - real.exponent_bits
    yield "// Constants as sums of parts. A short part times an exponent is exact."
    constants = {
        "kLn2": (mp.ln2, [full]),
        "kLn2Short": (mp.ln2, [short, full]),
        "kLog2OfE": (1 / mp.ln2, [full] * 2),
        "kTwiceLog2OfE": (2 / mp.ln2, [full] * 2),
        "kThirdOfTwiceLog2OfE": (2 / mp.ln2 / 3, [full] * 2),
        "kLog2Of10": (mp.ln10 / mp.ln2, [full]),
        "kLog10OfE": (1 / mp.ln10, [full]),
        "kRootOfHalf": (mp.sqrt(0.5), [full]),
        "kOneOverPi": (1 / mp.pi, [full]),
        "kHalfPi": (mp.pi / 2, [full] * 3),
        "kHalfPiShort": (mp.pi / 2, [11, 11, 11, full] if real is FLOAT else [29, 29, 29, full]),
        "kStirlingOffset": (mp.ln(2 * mp.pi) / 2 - 0.5, [full]),
        "kErfLimit": (erf_limit(real is FLOAT), [full]),
        "kErfcLimit": (erfc_limit(real is FLOAT), [full]),
    }
    for name, (value, widths) in constants.items():
        yield real.array(name, split(value, widths))
    # Both parts are positive, so that their products with an infinity add up to one.
    head = mp.floor(mp.ldexp(mp.log10(2), short + 1)) / 2 ** (short + 1)
    yield real.array("kLog10Of2Short", [head, mp.log10(2) - head])
    yield "\n// Coefficients from the constant term up, with the error before they were rounded."
    for fit in fits(real is FLOAT):
        numerator, denominator, error = remez(fit)
        yield f"/// {fit.meaning}, within 2^{float(mp.log(error, 2)):.1f}."
        yield real.array(fit.name, numerator)
        if len(denominator) > 1:
            yield real.array(f"{fit.name}Denominator", denominator)


def main() -> None:
    print("// Written by fit.py. Do not edit.\n#pragma once\n\nnamespace cw::math {\n")
    print("template <class T> struct Fitted;\n")
    for real in (FLOAT, DOUBLE):
        print(f"template <> struct Fitted<{real.name}> {{", *members(real), "};\n", sep="\n")

    count = 39
    with mp.workprec(32 * count + 64):
        bits = int(mp.ldexp(1 / (2 * mp.pi), 32 * (count - 2)))
    words = ", ".join(f"{bits >> 32 * i & 0xFFFFFFFF:#010x}" for i in reversed(range(count)))
    print("/// 1 / (2 pi) in base 2^32, from two words before the point.")
    print(f"constexpr unsigned [[clang::address_space(4)]] kTurnsPerRadian[] = {{{words}}};\n")
    print("} // namespace cw::math")


if __name__ == "__main__":
    main()
