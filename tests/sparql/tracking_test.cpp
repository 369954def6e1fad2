#include "sparql/functions/tracking.h"

#include <array>
#include <limits>
#include <random>

#include <catch2/catch.hpp>

namespace semcep::tests {
namespace {

using model::Value;

struct Boxes {
  model::TermTable terms;

  Value call(std::string_view name, const std::vector<Value>& arguments) {
    return sparql::call_tracking(name, arguments, terms);
  }
  Value box(double left, double top, double width, double height) {
    return call("box", {Value::real(left), Value::real(top), Value::real(width), Value::real(height)});
  }
  double number(std::string_view name, const std::vector<Value>& arguments) {
    const Value result = call(name, arguments);
    REQUIRE(result.kind() == model::Kind::kDouble);
    return result.as_double();
  }
  std::string text(Value value) {
    REQUIRE(value.kind() == model::Kind::kString);
    return std::string(terms.text(value));
  }
};

// The textbook's filter, with whole matrices, over centre x and y, width, height, dx and dy.
struct MatrixFilter {
  static constexpr std::size_t kSize = 6;
  using Vector = std::array<double, kSize>;
  using Matrix = std::array<Vector, kSize>;

  static Matrix diagonal(const Vector& values) {
    Matrix matrix{};
    for (std::size_t index = 0; index < kSize; ++index) matrix[index][index] = values[index];
    return matrix;
  }

  void predict() {
    Matrix motion = diagonal({1, 1, 1, 1, 1, 1});
    motion[0][4] = motion[1][5] = 1;
    Vector moved{};
    Matrix spread = diagonal({1, 1, 1.0 / 4, 1.0 / 4, 1.0 / 64, 1.0 / 64});
    for (std::size_t i = 0; i < kSize; ++i) {
      for (std::size_t j = 0; j < kSize; ++j) {
        moved[i] += motion[i][j] * mean[j];
        for (std::size_t k = 0; k < kSize * kSize; ++k)
          spread[i][j] += motion[i][k / kSize] * covariance[k / kSize][k % kSize] * motion[j][k % kSize];
      }
    }
    mean = moved;
    covariance = spread;
  }

  // Independent measurements may be taken one at a time.
  void measure(std::size_t component, double value) {
    const Matrix before = covariance;
    const double surprise = value - mean[component];
    for (std::size_t i = 0; i < kSize; ++i) {
      const double gain = before[i][component] / (before[component][component] + 1);
      mean[i] += gain * surprise;
      for (std::size_t j = 0; j < kSize; ++j) covariance[i][j] -= gain * before[component][j];
    }
  }

  Vector mean{};
  Matrix covariance = diagonal({1, 1, 1, 1, 4, 4});
};

TEST_CASE("a box is the same string for equal numbers of any type") {
  Boxes boxes;
  const Value box = boxes.call("box", {Value::real(-0.0), Value::decimal({25, 1}), Value::integer(30),
                                       boxes.terms.literal("040", "http://www.w3.org/2001/XMLSchema#int")});
  CHECK(boxes.text(box) == "0,2.5,30,40");
  CHECK(boxes.number("box_left", {box}) == 0);
  CHECK(boxes.number("box_top", {box}) == 2.5);
  CHECK(boxes.number("box_width", {box}) == 30);
  CHECK(boxes.number("box_height", {box}) == 40);
  CHECK(boxes.number("box_left", {boxes.box(1e-7 / 3, 0, 1, 1)}) == 1e-7 / 3);
}

TEST_CASE("iou is the share of cells that two boxes have in common") {
  Boxes boxes;
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<Value> sides(8);
    for (Value& side : sides) side = Value::integer(static_cast<int>(random() % 6));
    const auto covers = [&](std::size_t first, int x, int y) {
      const auto side = [&](std::size_t index) { return sides[first + index].as_integer(); };
      return x >= side(0) && x < side(0) + side(2) && y >= side(1) && y < side(1) + side(3);
    };
    int both = 0;
    int either = 0;
    for (int cell = 0; cell < 100; ++cell) {
      const int count = covers(0, cell / 10, cell % 10) + covers(4, cell / 10, cell % 10);
      both += count == 2;
      either += count > 0;
    }
    const double expected = either > 0 ? static_cast<double>(both) / either : 0;
    REQUIRE(boxes.number("iou", sides) == expected);
    REQUIRE(boxes.number("iou", {boxes.call("box", {sides.begin(), sides.begin() + 4}),
                                 boxes.call("box", {sides.begin() + 4, sides.end()})}) == expected);
  }
  const Value awkward = boxes.box(0.1, 0.7, 0.2, 0.3);
  CHECK(boxes.number("iou", {awkward, awkward}) == 1);
}

TEST_CASE("the form of a state is fixed, and serves as a box") {
  Boxes boxes;
  const Value start = boxes.call("kalman_start", {boxes.box(10, 20, 30, 40)});
  CHECK(boxes.text(start) == "10,20,30,40;0,0;1,0,4,1");
  const Value predicted = boxes.call("kalman_predict", {start});
  CHECK(boxes.text(predicted) == "10,20,30,40;0,0;6,4,4.015625,1.25");
  const Value updated = boxes.call("kalman_update", {predicted, boxes.box(17, 20, 30, 40)});
  CHECK(boxes.text(updated) == "16,20,30,40;4,0;0.857142857,0.571428571,1.72991071,0.555555556");
  CHECK(boxes.number("box_left", {boxes.call("kalman_predict", {updated})}) == 20);
  CHECK(boxes.number("iou", {updated, boxes.box(16, 20, 15, 40)}) == 0.5);
}

TEST_CASE("the Kalman functions agree with a filter of matrices") {
  Boxes boxes;
  std::mt19937 random(2);
  const auto noise = [&] { return static_cast<double>(random() % 1000) / 50; };
  MatrixFilter filter{{25, 40, 30, 40}};
  Value state = boxes.call("kalman_start", {boxes.box(10, 20, 30, 40)});
  for (int frame = 1; frame <= 200; ++frame) {
    filter.predict();
    state = boxes.call("kalman_predict", {state});
    if (random() % 4 > 0) {
      const std::array seen{3 * frame + noise(), noise() - frame, 20 + noise(), 30 + noise()};
      for (std::size_t component = 0; component < seen.size(); ++component)
        filter.measure(component, seen[component]);
      const Value box = boxes.box(seen[0] - seen[2] / 2, seen[1] - seen[3] / 2, seen[2], seen[3]);
      state = boxes.call("kalman_update", {state, box});
    }
    const auto near = [](double value) { return Approx(value).epsilon(0).margin(1e-4); };
    REQUIRE(boxes.number("box_left", {state}) == near(filter.mean[0] - filter.mean[2] / 2));
    REQUIRE(boxes.number("box_top", {state}) == near(filter.mean[1] - filter.mean[3] / 2));
    REQUIRE(boxes.number("box_width", {state}) == near(filter.mean[2]));
    REQUIRE(boxes.number("box_height", {state}) == near(filter.mean[3]));
  }
}

TEST_CASE("what is no box or no state is an error") {
  Boxes boxes;
  const Value box = boxes.box(1, 2, 3, 4);
  for (const char* text : {"", "1,2,3", "1,2,3,4,", "1,2,3,4,5", "1, 2, 3, 4", "1,2,-3,4", "nan,2,3,4",
                           "1,2,3,inf", "1,2,3,1e999", "1,2,3,4;", "1,2,3,4;0,0", "1,2,3,4;0,0;-1,0,4,1",
                           "1,2,3,4;nan,0;1,0,4,1", "1,2,3,4;0,0;1,0,4,1,", "1,2,3,4;0,0;1,0,4,1,1"}) {
    INFO(text);
    const Value wrong = boxes.terms.string(text);
    CHECK_FALSE(boxes.call("iou", {box, wrong}).is_bound());
    CHECK_FALSE(boxes.call("kalman_start", {wrong}).is_bound());
    CHECK_FALSE(boxes.call("kalman_predict", {wrong}).is_bound());
  }
  CHECK_FALSE(boxes.call("kalman_predict", {box}).is_bound());
  CHECK_FALSE(boxes.call("kalman_update", {box, box}).is_bound());
  CHECK_FALSE(boxes.call("kalman_predict", {boxes.terms.string("1e308,0,1,1;1e308,0;1,0,4,1")}).is_bound());
  CHECK_FALSE(boxes.call("box_left", {boxes.terms.iri("1,2,3,4")}).is_bound());
  CHECK_FALSE(boxes.call("box_left", {Value()}).is_bound());
  CHECK_FALSE(boxes.call("box", {box, box, box, box}).is_bound());
  CHECK_FALSE(boxes.call("iou", {box}).is_bound());
  CHECK_FALSE(boxes.box(0, 0, 1, -1).is_bound());
  CHECK_FALSE(boxes.box(std::numeric_limits<double>::infinity(), 0, 1, 1).is_bound());
  CHECK(sparql::is_tracking_function("kalman_update"));
  CHECK_FALSE(sparql::is_tracking_function("kalman"));
  CHECK(sparql::tracking_function_takes("iou", 8));
  CHECK_FALSE(sparql::tracking_function_takes("iou", 4));
}

}  // namespace
}  // namespace semcep::tests
