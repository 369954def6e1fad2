#include "patterns/binder/context.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "model/text.h"
#include "patterns/binder/graphs.h"

namespace semcep::patterns::binder {

void Context::error(model::Span span, std::string message, std::string hint) {
  diagnostics_.push_back({span, std::move(message), std::move(hint)});
  ++errors_;
}

void Context::warning(model::Span span, std::string message, std::string hint) {
  diagnostics_.push_back({span, std::move(message), std::move(hint), model::Severity::kWarning});
}

void Context::end_statement() {
  const auto key = [](const model::Diagnostic& found) { return std::tie(found.span.begin, found.message); };
  const auto fresh = diagnostics_.begin() + static_cast<std::ptrdiff_t>(ordered_);
  std::ranges::sort(fresh, diagnostics_.end(), {}, key);
  // One text may be bound twice, as the block of an IF is for a shared alias.
  diagnostics_.erase(std::ranges::unique(fresh, diagnostics_.end(), {}, key).begin(), diagnostics_.end());
  ordered_ = diagnostics_.size();
}

Compilation Context::finish() && {
  for (const syntax::Name& name : unknown_sources_) {
    const auto later = symbols_.find(name.value);
    if (later == symbols_.end()) continue;
    for (model::Diagnostic& found : diagnostics_) {
      if (found.span.file != name.span.file || found.span.begin != name.span.begin) continue;
      found.hint = fmt::format("a name is declared before its use, and this one only by the statement at {}",
                               program.files.place(later->second.span));
    }
  }
  return {std::move(program), std::move(diagnostics_)};
}

void Context::declare(const syntax::Entity& name, Symbol symbol) {
  symbol.name = name.value;
  symbol.iri = name.term;
  symbol.span = name.span;
  const auto [known, fresh] = symbols_.emplace(name.value, symbol);
  if (fresh) return;
  error(name.span, fmt::format("'{}' is declared twice", name.value),
        fmt::format("rename it, or the one at {}", program.files.place(known->second.span)));
}

const Context::Symbol* Context::find(const syntax::Entity& name) const {
  if (!name.term.is_bound()) {
    const auto found = symbols_.find(name.value);
    return found == symbols_.end() ? nullptr : &found->second;
  }
  const auto found =
      std::ranges::find(symbols_, name.term, [](const auto& entry) { return entry.second.iri; });
  return found == symbols_.end() ? nullptr : &found->second;
}

std::optional<Source> Context::source(const syntax::Name& name) {
  const auto found = symbols_.find(name.value);
  if (found == symbols_.end()) {
    if (is_excused(name.value)) return std::nullopt;
    std::vector<std::string> names;
    names.reserve(symbols_.size());
    for (const auto& [known, symbol] : symbols_) names.push_back(known);
    std::string hint = "declare it with STREAM or EVENT before this statement";
    if (std::ranges::any_of(program.streams, &Stream::has_graphs))
      hint += fmt::format(", or write the class :{}", name.value);
    error(name.span, fmt::format("there is no stream or event '{}'", name.value),
          suggestion(name.value, names, std::move(hint)));
    unknown_sources_.push_back(name);
    return std::nullopt;
  }
  const Symbol& symbol = found->second;
  if (symbol.producer) return Source{stream_of(*symbol.producer)};
  if (!symbol.source) {
    error(name.span, fmt::format("'{}' has no SELECT, so it cannot be a source", name.value),
          "give it a SELECT: its columns become the attributes");
  }
  return symbol.source;
}

std::size_t Context::stream_of(std::size_t producer) {
  std::optional<std::size_t>& number = program.producers[producer].stream;
  if (number) return *number;
  const model::ResultSchema& result = program.producers[producer].result;
  constexpr auto kTimestamp = model::AttributeType::kTimestamp;
  Stream stream{.schema = {result.event, {{"time", kTimestamp}}, 0},
                .producer = producer,
                .span = program.producers[producer].span};
  if (result.is_graph) {
    read_as_rdf(stream, {});
  } else if (result.has_start) {
    stream.schema.attributes.push_back({"start", kTimestamp});
  }
  for (std::size_t place = 0; !result.has_start && place < arities.at(producer); ++place)
    stream.schema.attributes.push_back({fmt::format("arg{}", place + 1), model::AttributeType::kAny});
  for (const model::ResultColumn& column : result.columns) {
    if (column.shape == model::ResultColumn::Shape::kSingle)
      stream.schema.attributes.push_back({column.name, model::AttributeType::kAny});
  }
  number = program.streams.size();
  program.streams.push_back(std::move(stream));
  return *number;
}

std::optional<model::Value> Context::of_kind(const syntax::Constant& constant, model::Kind kind,
                                             std::string_view what, std::string hint) {
  const model::Value value = terms.denoted(constant.value);
  if (value.kind() == kind) return value;
  if (value.is_bound()) {
    const std::string written = text(constant.span);
    const std::string meant = written.starts_with('$') ? ", which is " + terms.lexical_form(value) : "";
    error(constant.span, fmt::format("expected {}, found {}{}", what, written, meant), std::move(hint));
  } else {
    report_undeclared(constant);
  }
  return std::nullopt;
}

void Context::report_undeclared(const syntax::Constant& param) {
  const std::string written = text(param.span);
  if (is_excused(written)) return;
  error(param.span, fmt::format("{} is not declared", written),
        suggestion(written, param_names(),
                   fmt::format("write PARAM {} = ... before its use", written.substr(1))));
}

std::optional<model::Duration> Context::duration(const syntax::Constant& constant) {
  const auto value = of_kind(constant, model::Kind::kDuration, "a duration",
                             "a duration has a unit: 500ms, 30s, 2m, 1h or 1d");
  if (!value) return std::nullopt;
  if (value->as_duration() >= 0) return value->as_duration();
  error(constant.span, "this duration is negative", "leave out the sign");
  return std::nullopt;
}

std::optional<model::Duration> Context::period(const syntax::Constant& constant) {
  const auto length = duration(constant);
  if (length != 0) return length;
  error(constant.span, "this period is empty", "write a duration longer than 0, such as 1m");
  return std::nullopt;
}

std::optional<std::size_t> Context::count(const syntax::Constant& constant, std::int64_t least) {
  const std::string hint = fmt::format("write a whole number from {} up", least);
  const auto value = of_kind(constant, model::Kind::kInteger, "a count", hint);
  if (!value) return std::nullopt;
  if (value->as_integer() >= least) return value->as_integer();
  error(constant.span, fmt::format("{} is too small here", value->as_integer()), hint);
  return std::nullopt;
}

std::optional<std::string> Context::string(const syntax::Constant& constant) {
  const auto value = of_kind(constant, model::Kind::kString, "a string", "put it in double quotes");
  if (!value) return std::nullopt;
  if (!terms.text(*value).empty()) return std::string(terms.text(*value));
  error(constant.span, "this string is empty", "fill it in, or leave out its clause");
  return std::nullopt;
}

std::string Context::text(model::Span span) const { return model::printable(program.files.text(span)); }

std::vector<std::string> Context::param_names() const {
  std::vector<std::string> names;
  names.reserve(extensions.params.size());
  for (const auto& [name, value] : extensions.params) names.push_back("$" + name);
  return names;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& candidates,
                       std::string otherwise) {
  if (const auto near = model::closest_name(name, candidates))
    return fmt::format("did you mean '{}'?", *near);
  return otherwise;
}

std::optional<std::size_t> find_attribute(const model::Schema& schema, std::string_view name) {
  const auto found = std::ranges::find(schema.attributes, name, &model::Attribute::name);
  if (found == schema.attributes.end()) return std::nullopt;
  return found - schema.attributes.begin();
}

std::vector<std::string> attribute_names(const model::Schema& schema) {
  std::vector<std::string> names;
  for (const model::Attribute& attribute : schema.attributes) {
    if (!attribute.name.empty()) names.push_back(attribute.name);
  }
  return names;
}

std::string attribute_hint(const model::Schema& schema, std::string_view name) {
  const std::vector<std::string> names = attribute_names(schema);
  if (names.empty()) return "it has none";
  return suggestion(name, names, fmt::format("it has {}", fmt::join(names, ", ")));
}

}  // namespace semcep::patterns::binder
