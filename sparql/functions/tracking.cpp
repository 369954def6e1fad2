#include "sparql/functions/tracking.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "sparql/functions/numbers.h"

namespace semcep::sparql {
namespace {

using model::TermTable;
using model::Value;
using Arguments = std::span<const Value>;

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  [[nodiscard]] bool is_valid() const {
    return width >= 0 && height >= 0 && std::isfinite(left + width) && std::isfinite(top + height);
  }
};

// The centre moves at a constant velocity, and the size drifts. Variances are multiples of that of a
// detector's error, so the filter is the same at every scale, and the two axes share theirs.
struct State {
  Box box;
  double dx = 0;
  double dy = 0;
  double position_variance = 1;
  double covariance = 0;  // of position and velocity
  double velocity_variance = 4;
  double size_variance = 1;

  [[nodiscard]] bool is_valid() const {
    return box.is_valid() && position_variance >= 0 && velocity_variance >= 0 && size_variance >= 0 &&
           std::isfinite(dx + dy + position_variance + covariance + velocity_variance + size_variance);
  }
};

// What each point adds to the variances.
constexpr double kPositionNoise = 1;
constexpr double kVelocityNoise = 1.0 / 64;
constexpr double kSizeNoise = 1.0 / 4;

// What stands between the numbers of a state. A box has the first three.
constexpr std::string_view kSeparators = ",,,;,;,,,";

struct Parsed {
  State state;
  bool is_state = false;
};

std::optional<Parsed> parse(Value value, const TermTable& terms) {
  if (value.kind() != model::Kind::kString) return {};
  const std::string_view text = terms.text(value);
  const char* at = text.data();
  const char* const end = at + text.size();
  std::array<double, kSeparators.size() + 1> read{};
  std::size_t count = 0;
  while (true) {
    const auto [next, error] = std::from_chars(at, end, read[count++]);
    if (error != std::errc{}) return {};
    if (next == end) break;
    if (count == read.size() || *next != kSeparators[count - 1]) return {};
    at = next + 1;
  }
  const State state{
      {read[0], read[1], read[2], read[3]}, read[4], read[5], read[6], read[7], read[8], read[9]};
  if ((count != 4 && count != read.size()) || !state.is_valid()) return {};
  return Parsed{state, count == read.size()};
}

// From one string, or from four numbers.
std::optional<Box> box_of(Arguments arguments, const TermTable& terms) {
  if (arguments.size() == 1) {
    const auto parsed = parse(arguments[0], terms);
    return parsed ? std::optional(parsed->state.box) : std::nullopt;
  }
  std::array<double, 4> sides{};
  for (std::size_t index = 0; index < sides.size(); ++index) {
    const auto number = as_number(arguments[index], terms);
    if (!number) return {};
    sides[index] = number->value.to_double() + 0.0;  // -0 and 0 make one box
  }
  const Box box{sides[0], sides[1], sides[2], sides[3]};
  return box.is_valid() ? std::optional(box) : std::nullopt;
}

std::optional<State> state_of(Value value, const TermTable& terms) {
  const auto parsed = parse(value, terms);
  return parsed && parsed->is_state ? std::optional(parsed->state) : std::nullopt;
}

// Nine digits keep a state short, and hide the last bits, in which machines may differ.
Value written(const State& state, TermTable& terms) {
  if (!state.is_valid()) return {};
  return terms.string(fmt::format("{:.9g},{:.9g},{:.9g},{:.9g};{:.9g},{:.9g};{:.9g},{:.9g},{:.9g},{:.9g}",
                                  state.box.left, state.box.top, state.box.width, state.box.height, state.dx,
                                  state.dy, state.position_variance, state.covariance,
                                  state.velocity_variance, state.size_variance));
}

Value make_box(Arguments arguments, TermTable& terms) {
  const auto box = box_of(arguments, terms);
  if (!box) return {};
  return terms.string(fmt::format("{},{},{},{}", box->left, box->top, box->width, box->height));
}

template <double Box::*kSide>
Value side(Arguments arguments, TermTable& terms) {
  const auto box = box_of(arguments, terms);
  return box ? Value::real((*box).*kSide) : Value();
}

double overlap(double start, double length, double other_start, double other_length) {
  const double shift = other_start - start;
  return std::max(0.0, std::min({length, other_length, length - shift, other_length + shift}));
}

Value intersection_over_union(Arguments arguments, TermTable& terms) {
  const auto one = box_of(arguments.first(arguments.size() / 2), terms);
  const auto other = box_of(arguments.last(arguments.size() / 2), terms);
  if (!one || !other) return {};
  const double shared = overlap(one->left, one->width, other->left, other->width) *
                        overlap(one->top, one->height, other->top, other->height);
  const double covered = one->width * one->height + other->width * other->height - shared;
  if (!std::isfinite(covered)) return {};
  return Value::real(shared > 0 ? std::min(1.0, shared / covered) : 0.0);
}

Value start(Arguments arguments, TermTable& terms) {
  const auto box = box_of(arguments, terms);
  return box ? written(State{.box = *box}, terms) : Value();
}

Value predict(Arguments arguments, TermTable& terms) {
  auto state = state_of(arguments[0], terms);
  if (!state) return {};
  state->box.left += state->dx;
  state->box.top += state->dy;
  state->position_variance += 2 * state->covariance + state->velocity_variance + kPositionNoise;
  state->covariance += state->velocity_variance;
  state->velocity_variance += kVelocityNoise;
  state->size_variance += kSizeNoise;
  return written(*state, terms);
}

Value update(Arguments arguments, TermTable& terms) {
  auto state = state_of(arguments[0], terms);
  const auto seen = box_of(arguments.last(1), terms);
  if (!state || !seen) return {};
  const double position_gain = state->position_variance / (state->position_variance + 1);
  const double velocity_gain = state->covariance / (state->position_variance + 1);
  const double size_gain = state->size_variance / (state->size_variance + 1);
  const auto correct = [&](double& edge, double& length, double& velocity, double seen_edge,
                           double seen_length) {
    const double growth = seen_length - length;
    const double surprise = seen_edge - edge + growth / 2;  // at the centre
    edge += position_gain * surprise - size_gain * growth / 2;
    length += size_gain * growth;
    velocity += velocity_gain * surprise;
  };
  correct(state->box.left, state->box.width, state->dx, seen->left, seen->width);
  correct(state->box.top, state->box.height, state->dy, seen->top, seen->height);
  state->velocity_variance -= velocity_gain * state->covariance;
  // With a detector's variance of 1, each of these is its gain.
  state->position_variance = position_gain;
  state->covariance = velocity_gain;
  state->size_variance = size_gain;
  return written(*state, terms);
}

struct Signature {
  std::string_view name;
  std::size_t count;
  Value (*call)(Arguments, TermTable&);
};

constexpr std::array<Signature, 10> kSignatures{{
    {"iou", 2, intersection_over_union},
    {"iou", 8, intersection_over_union},
    {"box", 4, make_box},
    {"box_left", 1, side<&Box::left>},
    {"box_top", 1, side<&Box::top>},
    {"box_width", 1, side<&Box::width>},
    {"box_height", 1, side<&Box::height>},
    {"kalman_start", 1, start},
    {"kalman_predict", 1, predict},
    {"kalman_update", 2, update},
}};

const Signature* find_signature(std::string_view name, std::size_t count) {
  for (const Signature& signature : kSignatures) {
    if (signature.count == count && signature.name == name) return &signature;
  }
  return nullptr;
}

}  // namespace

bool is_tracking_function(std::string_view name) {
  return std::ranges::any_of(kSignatures, [&](const Signature& signature) { return signature.name == name; });
}

bool tracking_function_takes(std::string_view name, std::size_t count) {
  return find_signature(name, count) != nullptr;
}

Value call_tracking(std::string_view name, Arguments arguments, TermTable& terms) {
  const Signature* signature = find_signature(name, arguments.size());
  return signature != nullptr ? signature->call(arguments, terms) : Value();
}

}  // namespace semcep::sparql
