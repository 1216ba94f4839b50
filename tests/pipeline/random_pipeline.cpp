#include "pipeline/random_pipeline.hpp"

namespace cw::test {
using namespace Halide;
namespace {

using Number = std::int64_t;

Number modulo(Number a, Number b) {
  return b == 0 ? 0 : ((a % b) + std::abs(b)) % std::abs(b);
}

Number divide(Number a, Number b) {
  return b == 0 ? 0 : (a - modulo(a, b)) / b;
}

Number wrap(Number value, Type type) {
  const Number size = Number{1} << type.bits();
  const Number low = modulo(value, size);
  return type.is_int() && low >= size / 2 ? low - size : low;
}

/// An expression and its meaning, at (x, y) and one point of a reduction.
struct Term {
  Expr expr;
  std::function<Number(int x, int y, int r)> at;
};

template <class Meaning>
Term combine(const Expr& expr, const Term& a, const Term& b, Meaning meaning) {
  return {expr, [=, type = expr.type()](int x, int y, int r) {
            return wrap(meaning(a.at(x, y, r), b.at(x, y, r)), type);
          }};
}

Term converted(Type type, const Term& a) {
  return {cast(type, a.expr), [=](int x, int y, int r) { return wrap(a.at(x, y, r), type); }};
}

Oracle remembering(const Oracle& oracle) {
  return [oracle, known = std::make_shared<std::map<std::pair<int, int>, Number>>()](int x, int y) {
    const auto found = known->find({x, y});
    return found != known->end() ? found->second : (*known)[{x, y}] = oracle(x, y);
  };
}

class Maker {
public:
  explicit Maker(Dice& dice) : dice_(dice) {}

  std::vector<RandomFunction> make() {
    functions_.push_back(source());
    for (int left = dice_.between(2, 5); left > 0; --left)
      functions_.push_back(function());
    return functions_;
  }

private:
  RandomFunction source() {
    const int w = dice_.between(2, 40);
    const int h = dice_.between(2, 20);
    Buffer<uint8_t> image(w, h);
    image.for_each_value([&](uint8_t& value) { value = dice_.between(0, 255); });
    const int kind = dice_.between(0, 5);
    const auto inside = [kind](Number at, Number size) {
      const Number period = kind == 1 ? 2 * size : (2 * size) - 2;
      const Number phase = modulo(at, period);
      const Number mirrored = phase < size ? phase : period - phase - (kind == 1);
      return static_cast<int>(kind == 0  ? modulo(at, size)
                              : kind < 3 ? mirrored
                                         : std::clamp<Number>(at, 0, size - 1));
    };
    using namespace BoundaryConditions;
    const Func edged = kind == 0   ? repeat_image(image)
                       : kind == 1 ? mirror_image(image)
                       : kind == 2 ? mirror_interior(image)
                       : kind == 3 ? constant_exterior(image, 7)
                                   : repeat_edge(image);
    Func f("f");
    f(x_, y_) = edged(x_, y_);
    return {f,
            [=](int x, int y) -> Number {
              return kind == 3 && !image.contains(x, y) ? 7 : image(inside(x, w), inside(y, h));
            },
            {{}}};
  }

  Term coordinate(const Term& own, const Term& other) {
    const int k = dice_.between(-2, 2);
    const int m = dice_.between(2, 4);
    const auto with = [&](const Expr& e, auto meaning) { return combine(e, own, other, meaning); };
    switch (dice_.between(0, 23)) {
    case 0:
      return with((own.expr * 2) + k, [=](Number a, Number) { return (a * 2) + k; });
    case 1:
    case 2:
      return with((own.expr + k) / m, [=](Number a, Number) { return divide(a + k, m); });
    case 3:
      return with(k - own.expr, [=](Number a, Number) { return k - a; });
    case 4:
      return with(clamp(own.expr + k, m, 20),
                  [=](Number a, Number) { return std::clamp<Number>(a + k, m, 20); });
    case 5:
      return with(own.expr % m, [=](Number a, Number) { return modulo(a, m); });
    case 6:
      return with(other.expr + k, [=](Number, Number b) { return b + k; });
    case 7:
      return with(own.expr + (other.expr / m),
                  [=](Number a, Number b) { return a + divide(b, m); });
    default:
      return with(own.expr + k, [=](Number a, Number) { return a + k; });
    }
  }

  Term call(int index, const Term& x, const Term& y) {
    reads_.insert(index);
    const RandomFunction& callee = functions_[index];
    return {callee.func(x.expr, y.expr)[0], [=, oracle = callee.oracle](int px, int py, int r) {
              return oracle(static_cast<int>(x.at(px, py, r)), static_cast<int>(y.at(px, py, r)));
            }};
  }

  Term read(Type type, const Term& x, const Term& y) {
    const int last = static_cast<int>(functions_.size()) - 1;
    const int index = reads_.empty() || dice_.chance(60) ? last : dice_.between(0, last);
    Term across = coordinate(x, y);
    if (dice_.chance(5)) {
      const Term step = converted(Int(32), call(dice_.between(0, last), x, y));
      across = combine(x.expr + (step.expr % 3), x, step,
                       [](Number a, Number b) { return a + modulo(b, 3); });
    }
    return converted(type, call(index, across, coordinate(y, x)));
  }

  Term value(Type type, const Term& x, const Term& y, int depth) {
    if (depth == 0)
      return read(type, x, y);
    const Term a = value(type, x, y, depth - 1);
    const Term b =
        dice_.chance(15) ? converted(type, x) : value(type, x, y, dice_.between(0, depth - 1));
    const int k = dice_.between(1, 7);
    const auto with = [&](const Expr& e, auto meaning) { return combine(e, a, b, meaning); };
    switch (dice_.between(0, 11)) {
    case 0:
      return with(a.expr - b.expr, std::minus());
    case 1:
      return with(a.expr * b.expr, [](Number p, Number q) {
        return static_cast<Number>(static_cast<std::uint64_t>(p) * q);
      });
    case 2:
      return with((a.expr / b.expr) + (a.expr % k),
                  [=](Number p, Number q) { return divide(p, q) + modulo(p, k); });
    case 3:
      return with((a.expr / k) + (a.expr % b.expr),
                  [=](Number p, Number q) { return divide(p, k) + modulo(p, q); });
    case 4:
      return with(min(a.expr, b.expr) ^ (b.expr >> k),
                  [=](Number p, Number q) { return std::min(p, q) ^ (q >> k); });
    case 5:
      return with(select(a.expr < b.expr, a.expr + k, b.expr),
                  [=](Number p, Number q) { return p < q ? p + k : q; });
    case 6:
      return {select(x.expr % 2 == 0, a.expr, b.expr), [=](int px, int py, int r) {
                return (modulo(x.at(px, py, r), 2) == 0 ? a : b).at(px, py, r);
              }};
    case 7: // Small enough to be exact.
      return with(cast(type, cast<int>((cast<uint8_t>(a.expr) * 0.25F) + cast<uint8_t>(b.expr))),
                  [](Number p, Number q) { return (modulo(p, 256) / 4) + modulo(q, 256); });
    default:
      return with(a.expr + b.expr, std::plus());
    }
  }

  void addUpdate(RandomFunction& made, Type type) {
    const int first = dice_.between(-2, 2);
    const int count = dice_.between(1, 7);
    RDom domain(first, count);
    const Term r{domain.x, [](int, int, int at) { return at; }};
    const Func f = made.func;
    const Oracle before = made.oracle;
    const int kind = dice_.between(0, 3);
    if (kind == 0) { // A scan.
      const Term step = value(type, r, termY_, 1);
      f(domain, y_) = (f(domain - 1, y_) * 3) + step.expr;
      made.updatesX = false;
      made.oracle = [=](int x, int y) {
        Number running = before(x >= first && x < first + count ? first - 1 : x, y);
        for (int at = first; at <= x && x < first + count; ++at)
          running = wrap((running * 3) + step.at(x, y, at), type);
        return running;
      };
      return;
    }
    made.isAssociative = true;
    if (kind == 1) { // A histogram.
      const Term bin = converted(UInt(8), read(type, termX_, r));
      f(x_, cast<int>(bin.expr % 8)) += 1;
      made.updatesY = false;
      const int times = f.rvars().empty() ? 1 : count; // The bin may not depend on the domain.
      made.oracle = [=](int x, int y) {
        Number total = before(x, y);
        for (int at = first; at < first + times; ++at)
          total += bin.at(x, y, at) % 8 == y;
        return wrap(total, type);
      };
      return;
    }
    const bool skips = dice_.chance(40);
    if (skips)
      domain.where((domain + x_) % 3 != 0);
    const Term step = value(type, combine(x_ + domain, termX_, r, std::plus()), termY_, 1);
    const Expr used = step.expr + cast(type, domain);
    f(x_, y_) += kind == 2 ? used : sum(used);
    made.isAssociative = kind == 2;
    made.oracle = [=](int x, int y) {
      Number total = before(x, y);
      for (int at = first; at < first + count; ++at)
        total += skips && modulo(at + x, 3) == 0 ? 0 : step.at(x, y, at) + at;
      return wrap(total, type);
    };
  }

  RandomFunction function() {
    const Type type = dice_.among<Type>({UInt(8), Int(8), UInt(16), Int(16), UInt(32)});
    const Term pure = value(type, termX_, termY_, dice_.between(1, 2));
    RandomFunction made{
        Func("f"), [=](int x, int y) { return pure.at(x, y, 0); }, {std::exchange(reads_, {})}};
    const int kind = dice_.between(0, 9);
    made.func(x_, y_) = kind == 0 ? Tuple(pure.expr, x_ + y_) : Tuple(pure.expr);
    if (kind > 6) {
      addUpdate(made, type);
      made.reads.push_back(std::exchange(reads_, {}));
    }
    made.oracle = remembering(made.oracle);
    return made;
  }

  Dice& dice_;
  Var x_{"x"}, y_{"y"};
  Term termX_{x_, [](int x, int, int) { return x; }};
  Term termY_{y_, [](int, int y, int) { return y; }};
  std::vector<RandomFunction> functions_;
  std::set<int> reads_;
};

} // namespace

std::vector<RandomFunction> randomPipeline(Dice& dice) {
  return Maker(dice).make();
}

} // namespace cw::test
