// Functions for fusing a detector's boxes into tracks: overlap, and a Kalman filter.
//
// A box is the string "left,top,width,height". A filter's state is the string
// "left,top,width,height;dx,dy;position,covariance,velocity,size", which serves as a box too. Checkpoints and
// stores hold these strings, so their form is fixed.
#pragma once

#include <span>
#include <string_view>

#include "model/term_table.h"

namespace semcep::sparql {

// box, box_left, box_top, box_width, box_height, iou, kalman_start, kalman_predict and kalman_update.
bool is_tracking_function(std::string_view name);

// Whether the function `name` takes `count` arguments.
bool tracking_function_takes(std::string_view name, std::size_t count);

// Unbound on an error: a wrong count or type of arguments, a negative size, or a number that is not finite.
model::Value call_tracking(std::string_view name, std::span<const model::Value> arguments,
                           model::TermTable& terms);

}  // namespace semcep::sparql
