#include "engine/embed/program.h"

#include <algorithm>

#include "engine/embed/errors.h"
#include "engine/inputs.h"
#include "engine/text_file.h"
#include "model/batch.h"

namespace semcep {
inline namespace v1 {
namespace {

static_assert(static_cast<int>(Type::kIri) == static_cast<int>(model::AttributeType::kIri));

Input input_of(const patterns::Stream& stream, bool is_read) {
  Input input{.name = stream.schema.name, .is_read = is_read};
  for (const model::Attribute& attribute : stream.schema.attributes) {
    if (!attribute.computed && !stream.rdf)
      input.attributes.push_back({attribute.name, static_cast<Type>(attribute.type)});
  }
  return input;
}

Output output_of(const model::ResultSchema& schema) {
  Output output{.name = schema.event, .has_start = schema.has_start};
  for (const model::ResultColumn& column : schema.columns) output.columns.push_back(column.name);
  return output;
}

}  // namespace

std::string_view version() { return SEMCEP_VERSION; }

Program Program::load(const std::string& path, const ProgramOptions& options) {
  return compile(engine::with_public_errors([&] { return engine::read_text_file(path, "a program"); }),
                 options, path);
}

Program Program::compile(std::string text, const ProgramOptions& options, const std::string& path) {
  auto compiled = std::make_shared<Implementation>();
  compiled->options = {.program = path,
                       .knowledge = options.knowledge,
                       .params = options.params,
                       .program_text = std::move(text),
                       .emit = options.emit};
  engine::RunOptions checking = compiled->options;
  checking.notify = [&](const std::string& warning) { compiled->warnings.push_back(warning); };
  engine::with_public_errors([&] {
    const engine::Job job(checking);
    const auto read = engine::inputs_read_by(job.program, job.demand.producers);
    for (const std::size_t stream : engine::input_streams(job.program))
      compiled->inputs.push_back(
          input_of(job.program.streams[stream], std::ranges::count(read, stream) != 0));
    std::ranges::transform(job.schemas(), std::back_inserter(compiled->outputs), output_of);
  });
  return Program(std::move(compiled));
}

const std::vector<Input>& Program::inputs() const { return implementation_->inputs; }
const std::vector<Output>& Program::outputs() const { return implementation_->outputs; }
const std::vector<std::string>& Program::warnings() const { return implementation_->warnings; }

engine::RunOptions Program::Implementation::options_for(const Options& given) const {
  if (given.threads == 0) throw UsageError("threads must be 1 or more");
  if (given.max_delay && *given.max_delay < Duration::zero()) throw UsageError("max_delay is negative");
  engine::RunOptions run = options;
  run.threads = given.threads;
  run.plan = given.plan;
  run.max_memory = given.max_memory;
  if (given.max_delay) run.max_delay = given.max_delay->count();
  run.close_windows = given.close_windows;
  run.skip_rejects = run.skip_live_rejects = given.on_reject != nullptr;
  run.stop = given.stop;
  if (given.on_reject) {
    run.on_reject = [handler = given.on_reject](const model::Reject& reject) {
      handler({reject.source, reject.line, reject.reason, reject.record, reject.hint});
    };
  }
  if (given.on_note) {
    run.notify = [handler = given.on_note, told = warnings](const std::string& note) {
      if (std::ranges::count(told, note) == 0) handler(note);
    };
  }
  return run;
}

}  // namespace v1
}  // namespace semcep
