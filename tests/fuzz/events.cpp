#include "tests/fuzz/events.h"

#include <algorithm>

#include "connectors/source.h"
#include "model/diagnostic.h"
#include "tests/fuzz/target.h"
#include "tests/support/files.h"

namespace semcep::tests {
namespace {

// The attributes are those that the text mentions, so that the fuzzer can choose among all types.
model::Schema schema_for(std::string_view text) {
  using enum model::AttributeType;
  model::Schema schema{"ticks", {{"time", kTimestamp}}, 0};
  for (const model::Attribute& attribute : {model::Attribute{"symbol", kString},
                                            {"price", kDouble},
                                            {"volume", kInteger},
                                            {"amount", kDecimal},
                                            {"halted", kBoolean},
                                            {"issuer", kIri},
                                            {"expiry", kTimestamp, {{"day"}, {"clock"}}},
                                            {"bid", kDecimal, {{"quote.bid"}}}}) {
    if (text.find(attribute.name.substr(1)) != std::string_view::npos) schema.attributes.push_back(attribute);
  }
  return schema;
}

// All that a user would see of the events, the rejects and the failure.
std::string outcome_of(const std::string& path, const model::Schema& schema, std::size_t chunk_size) {
  std::string events;
  std::string messages;
  connectors::SourceOptions options{.locations = {path}, .skip_rejects = true, .chunk_size = chunk_size};
  options.on_reject = [&](const model::Reject& reject) {
    messages += std::to_string(reject.line) + ": " + reject.reason + '\n';
  };
  options.notify = [](const std::string& note) {
    require(note.find('\x1b') == std::string::npos, "no escape sequence reaches the terminal");
  };
  model::TermTable terms;
  try {
    const auto source = connectors::open_source(schema, options, terms);
    model::Time last = model::kDawn;
    for (model::EventBatch batch; source->read(batch);) {
      for (std::size_t row = 0; row < batch.size(); ++row) {
        require(std::exchange(last, batch.times[row]) <= batch.times[row], "time never goes back");
        events += '\n' + std::to_string(batch.lines[row]);
        for (const auto& column : batch.columns)
          events += ' ' + (column[row].is_bound() ? terms.to_ntriples(column[row]) : "~");
      }
    }
  } catch (const model::DataError& error) {
    messages += error.what();
  }
  require(messages.find('\x1b') == std::string::npos, "no escape sequence reaches the terminal");
  return messages + events;
}

}  // namespace

void fuzz_events(std::string_view name, std::string_view text) {
  static const ScratchFolder kFolder;
  // Some file systems write a file out at once if it replaces another.
  std::filesystem::remove(kFolder.path(name));
  const std::string path = kFolder.write(name, text);
  const model::Schema schema = schema_for(text);
  const std::string whole = outcome_of(path, schema, text.size() + 1);
  const std::string in_pieces = outcome_of(path, schema, 1 + text.size() / 4);
  require(whole == in_pieces, "the size of a chunk changes nothing\n" + whole + "\n--\n" + in_pieces);
}

}  // namespace semcep::tests
