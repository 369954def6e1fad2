#include <utility>

#include <fmt/core.h>

#include "patterns/binder/checks.h"
#include "patterns/binder/graphs.h"
#include "patterns/binder/statements.h"
#include "patterns/syntax/reader.h"
#include "sparql/analysis.h"

namespace semcep::patterns::binder {
namespace {

using model::AttributeType;
using sparql::Aggregate;
using sparql::Expression;

class StreamBinder {
 public:
  StreamBinder(Context& context, const sparql::Variables& variables)
      : context_(context), variables_(variables) {}

  Stream bind(syntax::Stream& written) && {
    stream_.schema.name = written.name.value;
    stream_.span = written.name.span;
    if (written.every) stream_.every = context_.period(*written.every);
    if (written.every || written.is_rdf)
      written.attributes.push_back({.name = {"time"}, .type = AttributeType::kTimestamp});
    for (const syntax::Attribute& attribute : written.attributes) declare(attribute);
    for (; current_ < written.attributes.size(); ++current_) {
      if (written.attributes[current_].expression) compute(written.attributes[current_]);
    }
    if (written.is_rdf) bind_rdf_input(context_, written, stream_);
    if (written.alias) stream_.mapping = bind_mapping(context_, written, stream_.schema, variables_);
    return std::move(stream_);
  }

 private:
  void declare(const syntax::Attribute& written) {
    model::Schema& schema = stream_.schema;
    const syntax::Name& name = written.name;
    if (find_attribute(schema, name.value)) {
      context_.error(name.span, fmt::format("'{}' already has an attribute '{}'", schema.name, name.value),
                     "rename one; FROM \"...\" lets it read the same column");
    }
    if (written.type == AttributeType::kTimestamp && !schema.time_attribute) {
      schema.time_attribute = schema.attributes.size();
      if (written.expression) {
        context_.error(name.span, "the first TIMESTAMP is the event's time, which cannot be computed",
                       "read it with FROM, FORMAT and ZONE, or declare the time before this attribute");
      }
    }
    model::Attribute attribute{
        .name = name.value, .type = written.type, .computed = written.expression.has_value()};
    for (const syntax::Constant& column : written.from) attribute.from.push_back(input_column(column));
    if (written.format) attribute.format = context_.string(*written.format).value_or("");
    if (written.zone) attribute.zone = context_.string(*written.zone).value_or("");
    if (written.type != AttributeType::kTimestamp) refuse_time_clauses(written);
    schema.attributes.push_back(std::move(attribute));
    families_.push_back(family_of(written.type));
  }

  model::InputColumn input_column(const syntax::Constant& column) {
    if (context_.terms.denoted(column.value).is_number())
      return {.number = context_.count(column, 1).value_or(1)};
    return {.name = context_.string(column).value_or("")};
  }

  void refuse_time_clauses(const syntax::Attribute& written) {
    if (written.from.size() > 1) {
      context_.error(written.from[1].span, "only a TIMESTAMP joins several columns",
                     "declare an attribute for each, and compute this one from them");
    }
    if (written.format && family_of(written.type) != Family::kNumber) {
      context_.error(written.format->span, "only a TIMESTAMP or a number has a FORMAT", "leave it out");
    }
    if (written.zone) context_.error(written.zone->span, "only a TIMESTAMP has a ZONE", "leave it out");
  }

  void compute(syntax::Attribute& written) {
    ComputedAttribute computed{.attribute = current_, .expression = std::move(*written.expression)};
    const Expression whole = computed.expression;
    if (written.over) computed.moving = take_moving(written, computed.expression);
    sparql::walk(computed.expression, {.expression = [this](Expression& node) { resolve(node); }});
    check_formula(context_, computed.expression, families_);

    Family family = family_of(computed.expression, families_, context_.terms);
    if (computed.moving) {
      check_aggregate(context_, whole, family);
      family = family_of(computed.moving->aggregate, family);
    }
    if (differ(family, families_[current_])) {
      context_.error(whole.span,
                     fmt::format("'{}' is declared {}, but this is {}", written.name.value,
                                 syntax::type_name(written.type), describe(family)),
                     fmt::format("change the type or the value: {}", conversion_hint(families_[current_])));
    }
    stream_.computed.push_back(std::move(computed));
  }

  // Leaves the argument of the aggregate in `expression`.
  std::optional<ComputedAttribute::Moving> take_moving(const syntax::Attribute& written,
                                                       Expression& expression) {
    const Expression call = std::exchange(expression, {});
    ComputedAttribute::Moving moving{call.aggregate, context_.duration(*written.over).value_or(0)};
    for (const syntax::Name& key : written.by) moving.by.push_back(readable(key).value_or(0));
    if (call.op != Expression::Op::kAggregate || call.distinct || call.aggregate == Aggregate::kSample ||
        call.aggregate == Aggregate::kGroupConcat) {
      context_.error(call.span, "OVER follows one COUNT, SUM, AVG, MIN, MAX, FIRST or LAST, without DISTINCT",
                     "give the aggregate an attribute of its own, and compute with that in a later one");
      return std::nullopt;
    }
    expression =
        call.arguments.empty() ? sparql::make_constant(model::Value::boolean(true)) : call.arguments.front();
    return moving;
  }

  // The attribute of that name, if the one being computed may read it.
  std::optional<std::size_t> readable(const syntax::Name& name) {
    const model::Schema& schema = stream_.schema;
    const auto found = find_attribute(schema, name.value);
    if (!found) {
      context_.error(name.span, fmt::format("'{}' has no attribute '{}'", schema.name, name.value),
                     attribute_hint(schema, name.value));
    } else if (*found >= current_ && schema.attributes[*found].computed) {
      context_.error(name.span, fmt::format("'{}' is not computed yet", name.value),
                     "an attribute may read the input and the computed attributes before it");
      return std::nullopt;
    }
    return found;
  }

  // A node that is wrong becomes an unbound constant.
  void resolve(Expression& node) {
    const bool is_call = node.op == Expression::Op::kCall;
    std::optional<std::size_t> attribute;
    if (node.op == Expression::Op::kExists) {
      node.pattern.clear();  // check_formula reports it
      return;
    }
    if (node.op == Expression::Op::kVariable) {
      attribute = named_attribute(node);
    } else if (is_call && node.function == sparql::Function::kNow) {
      attribute = stream_.schema.time_attribute;
      if (!attribute) context_.error(node.span, "NOW() needs a stream with a time", "declare a TIMESTAMP");
    } else if (node.op == Expression::Op::kAggregate ||
               (is_call && node.function == sparql::Function::kPrev)) {
      context_.error(node.span, "here, earlier events can be read only by a moving aggregate",
                     "it is an attribute's whole value, as in: mean DOUBLE = AVG(price) OVER 5m BY symbol");
    } else {
      return;
    }
    const model::Span span = node.span;
    node = attribute ? sparql::make_variable(static_cast<Slot>(*attribute)) : Expression{};
    node.span = span;
  }

  std::optional<std::size_t> named_attribute(const Expression& node) {
    const sparql::Variable& variable = variables_[node.slot];
    if (variable.role == sparql::Variable::Role::kParameter) return readable({variable.name, node.span});
    if (context_.text(node.span).starts_with('$')) {
      context_.report_undeclared({.span = node.span});
    } else {
      context_.error(node.span, "a computed attribute has no variables", "name an attribute without the ?");
    }
    return std::nullopt;
  }

  Context& context_;
  const sparql::Variables& variables_;
  Stream stream_;
  Families families_;
  std::size_t current_ = 0;  // the attribute being computed
};

}  // namespace

void bind_stream(Context& context, syntax::Stream stream, const sparql::Variables& variables) {
  context.declare({stream.name}, {.source = Source{context.program.streams.size()}});
  context.program.streams.push_back(StreamBinder(context, variables).bind(stream));
}

}  // namespace semcep::patterns::binder
