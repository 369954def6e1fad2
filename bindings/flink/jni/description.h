// What the client needs to know to lay out a job. Layout.java and KafkaAddress.java read these rows.
#pragma once

#include <string>
#include <vector>

#include "engine/run.h"

namespace semcep::jni {

// The first field says what the others are.
using Row = std::vector<std::string>;

std::vector<Row> describe_program(const engine::RunOptions& options);
std::vector<Row> describe_kafka_url(const std::string& text);

}  // namespace semcep::jni
