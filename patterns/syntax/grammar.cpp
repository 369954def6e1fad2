// The grammar of programs. A new statement is a struct in tree.h, a rule here and a case in the binder.
#include "patterns/syntax/grammar.h"

#include "patterns/syntax/combinators.h"

namespace semcep::patterns::syntax {
namespace {

using Op = PatternNode::Op;
using Class = ClassExpression;
using sparql::Function;

const Terminal word(&Reader::word);
const Terminal name(&Reader::name);
const Terminal prefix_name(&Reader::prefix);
const Terminal iri(&Reader::iri);
const Terminal resource(&Reader::resource);
const Terminal event_name(&Reader::event_name);
const Terminal entity(&Reader::entity);
const Terminal individual(&Reader::individual);
const Terminal cardinality(&Reader::cardinality);
const Terminal type(&Reader::type);
const Terminal variable(&Reader::variable);
const Terminal constant(&Reader::constant);
const Terminal duration(&Reader::duration);
const Terminal block(&Reader::block);
const Terminal expression(&Reader::expression);
const Terminal query_body(&Reader::query);
const Terminal rule_list(&Reader::rules);
const Terminal iri_template(&Reader::iri_template);

// The tag tells apart two rules for one node.
template <typename Node, typename Tag>
struct RuleId {};
template <typename Node, typename Tag = void>
using NodeRule = x3::rule<RuleId<Node, Tag>, Node>;

const NodeRule<Statement> statement;
const NodeRule<Base> base;
const NodeRule<Prefix> prefix;
const NodeRule<Param> param;
const NodeRule<Include> include;
const NodeRule<Knowledge> knowledge;
const NodeRule<Ontology> ontology;
const NodeRule<Stream> stream;
const NodeRule<Attribute> attribute;
const NodeRule<LogicalEvent> logical_event;
const NodeRule<Definition> definition;
const NodeRule<Class, struct Disjunction> disjunction;
const NodeRule<Class, struct Conjunction> conjunction;
const NodeRule<Class, struct Primary> primary;
const NodeRule<Facet, struct ComparisonFacet> comparison;
const NodeRule<Facet> facet;
const NodeRule<ComplexEvent> complex_event;
const NodeRule<std::vector<Operand>> pattern;
const NodeRule<Operand> first_operand;
const NodeRule<Operand, struct Later> later_operand;
const NodeRule<Step> step;
const NodeRule<Repetition> repetition;
const NodeRule<Window> window;
const NodeRule<Condition> condition;
const NodeRule<Column> column;
const NodeRule<Query> query;
const NodeRule<Delay> delay;
const NodeRule<RuleBlock> rule_block;

constexpr std::string_view kNameHint =
    "a name that is a keyword, or has other than letters, digits and _, goes in backticks";
constexpr std::string_view kTypeHint =
    "the types are TIMESTAMP, STRING, INTEGER, DECIMAL, DOUBLE, BOOLEAN and IRI";

const Must a_name(name, "a name", kNameHint);
const Must an_event_name(event_name, "a name", kNameHint);
const Must a_source(event_name, "a stream or an event", kNameHint);
const Must an_attribute(word, "the name of an attribute");
const Must an_iri(iri, "an IRI in angle brackets");
const Must a_variable(variable, "a variable");
const Must a_string(constant, "a string in quotes");
const Must a_duration(duration, "a duration", "such as 30s, 5 minutes or PT1H");
const Must a_count(constant, "a count");
const Must a_block(block, "a block in braces");
const Must no_where(
    !"WHERE"_t, "a block or the next clause",
    "there is no WHERE: a condition follows its step, as in ticks AS t { FILTER (t.price > 10) }");
const Must by("BY"_t, "BY");
const Must opening_brace("{"_t, "'{'");
const Must closing_parenthesis(")"_t, "')'");

// clang-format off

// Declarations

const auto base_def = "BASE"_t >> an_iri[set(&Base::iri)];

const auto prefix_def = "PREFIX"_t
    >> Must(prefix_name, "a prefix with its colon", "as in PREFIX ex: <http://ex.org/>")[set(&Prefix::name)]
    >> an_iri[set(&Prefix::iri)];

const auto param_def = "PARAM"_t
    >> Must(word, "a name", "it is declared without the $, as in PARAM limit = 1.03")[set(&Param::name)]
    >> Must("="_t, "'=' and a default value")
    >> Must(constant, "a literal, an IRI or a duration")[set(&Param::value)];

const auto include_def = "INCLUDE"_t >> a_string[set(&Include::path)];

// An IRI alone is the location.
const auto knowledge_def = "KNOWLEDGE"_t
    >> -((&(iri >> constant) >> iri[set(&Knowledge::name)]) | name[set(&Knowledge::name)])
    >> Must(constant, "a file or a URL in quotes")[set(&Knowledge::location)]
    >> -("REFRESH"_t >> a_duration[set(&Knowledge::refresh)]);

const auto ontology_def = "ONTOLOGY"_t >> Must(constant, "a file in quotes")[set(&Ontology::path)];

// Streams

const auto format = "FORMAT"_t >> a_string[set(&Attribute::format)];
const auto zone = "ZONE"_t >> a_string[set(&Attribute::zone)];
const auto input =
    -("FROM"_t >> Must(+constant[add(&Attribute::from)], "a column's name in quotes, or its number"))
    >> -((format >> -zone) | (zone >> -format));

// After a comma, a name with a type is the next attribute rather than one more key.
const auto moving = "OVER"_t >> a_duration[set(&Attribute::over)]
    >> -("BY"_t >> an_attribute[add(&Attribute::by)]
         >> *(","_t >> !(word >> word) >> word[add(&Attribute::by)]));

const auto formula = "="_t
    >> (iri_template[set(&Attribute::expression)] | expression[set(&Attribute::expression)]) >> -moving;

const auto attribute_def = an_attribute[set(&Attribute::name)]
    >> Must(type, "a type", kTypeHint)[set(&Attribute::type)]
    >> (formula | input);

const auto every = "EVERY"_t >> a_duration[set(&Stream::every)];
const auto attributes = "("_t >> attribute[add(&Stream::attributes)] % ","_t >> Must(")"_t, "',' or ')'");

const auto mapping = "AS"_t >> a_name[set(&Stream::alias)] >> a_block[set(&Stream::mapping)];
const auto rdf = "RDF"_t[set(&Stream::is_rdf, true)] >> -resource[set(&Stream::iri)]
    >> -("TIME"_t >> Must(resource, "a property", "as in TIME sosa:resultTime")[set(&Stream::time_property)]);

const auto stream_def = "STREAM"_t >> a_name[set(&Stream::name)]
    >> Must((attributes >> -mapping) | every | rdf, "attributes in parentheses, EVERY or RDF");

// Class expressions

const auto limit = Must(constant, "a literal")[set(&Facet::limit)];
const auto comparison_def = (">="_t[set(&Facet::test, Function::kGreaterOrEqual)]
    | "<="_t[set(&Facet::test, Function::kLessOrEqual)] | "!="_t[set(&Facet::test, Function::kNotEqual)]
    | ">"_t[set(&Facet::test, Function::kGreater)] | "<"_t[set(&Facet::test, Function::kLess)]
    | ("="_t[set(&Facet::test, Function::kEqual)] >> Must(!"="_t, "a literal", "equality is written '='")))
    >> limit;

const auto length = "length"_t[set(&Facet::test, Function::kEqual)]
    | "minLength"_t[set(&Facet::test, Function::kGreaterOrEqual)]
    | "maxLength"_t[set(&Facet::test, Function::kLessOrEqual)];
const auto facet_def = comparison[kBecome]
    | ((length[set(&Facet::of_length, true)] | "pattern"_t[set(&Facet::test, Function::kRegex)]) >> limit);
const auto facets = "["_t
    >> Must(facet, "a facet", "these are >=, >, <=, <, length, minLength, maxLength and pattern")
        [add(&Class::facets)] % ","_t
    >> Must("]"_t, "',' or ']'");

constexpr auto form(Class::Op op) {
  return [op](auto& context) {
    x3::_val(context).op = op;
    x3::_val(context).keyword = x3::_attr(context);
  };
}

const Must a_primary(primary, "a class", "such as Office, :Office or (hasLocation some Office)");
const auto an_individual = Must(individual, "a name or a literal")[add(&Class::values)];
const auto a_property = Must(entity, "a property")[set(&Class::name)];

const auto restriction =
    (("some"_t[form(Class::Op::kSome)] | "only"_t[form(Class::Op::kOnly)]) >> a_primary[add(&Class::operands)])
    | (("min"_t[form(Class::Op::kMin)] | "max"_t[form(Class::Op::kMax)] | "exactly"_t[form(Class::Op::kExactly)])
       >> Must(cardinality, "a count")[set(&Class::count)] >> -primary[add(&Class::operands)])
    | ("value"_t[form(Class::Op::kValue)] >> an_individual);

const auto inverse = "inverse"_t[set(&Class::inverse, true)]
    >> (("("_t >> a_property >> closing_parenthesis) | a_property)
    >> Must(restriction, "some, only, value, min, max or exactly");

const auto short_form = comparison[add(&Class::facets)] >> x3::eps[set(&Class::op, Class::Op::kCompare)];

const auto primary_def = Spanned(Nested(
    ("not"_t[form(Class::Op::kNot)] >> a_primary[add(&Class::operands)])
    | ("("_t >> disjunction[kBecome] >> Must(")"_t, "'and', 'or' or ')'"))
    | ("{"_t[form(Class::Op::kOneOf)] >> an_individual % ","_t >> Must("}"_t, "',' or '}'"))
    | inverse | (entity[set(&Class::name)] >> -(restriction | short_form | facets)),
    "class expressions", "write it flatter"));

// A list of one operand is that operand.
constexpr auto kUnwrap = [](auto& context) {
  Class& node = x3::_val(context);
  if (node.operands.size() == 1) node = Class(std::move(node.operands.front()));
};

const auto conjunction_def =
    Spanned(a_primary[add(&Class::operands)] % "and"_t[form(Class::Op::kAnd)]) >> x3::eps[kUnwrap];
const auto disjunction_def =
    Spanned(conjunction[add(&Class::operands)] % "or"_t[form(Class::Op::kOr)]) >> x3::eps[kUnwrap];

// Patterns

const auto window_length = a_duration[set(&Window::length)] >> -"EVENTS"_t[set(&Window::counts_events, true)];
const auto window_def = Spanned(
    "WITHIN"_t >> (("("_t >> window_length >> closing_parenthesis) | window_length));

constexpr auto times(std::int64_t least, std::optional<std::int64_t> most) {
  return [least, most](auto& context) {
    Repetition& node = x3::_val(context);
    node.least.value = model::Value::integer(least);
    node.open = !most;
    if (most) node.most = Constant{model::Value::integer(*most)};
  };
}

const auto repetition_def = Spanned(
    "+"_t[times(1, std::nullopt)] | "*"_t[times(0, std::nullopt)] | "?"_t[times(0, 1)]
    | ("TIMES"_t >> a_count[set(&Repetition::least)]
       >> -("TO"_t >> ("*"_t[set(&Repetition::open, true)] | a_count[set(&Repetition::most)]))));

const auto step_def = Spanned(
    a_source[set(&Step::source)] >> -("AS"_t >> a_name[set(&Step::alias)])
    >> -block[set(&Step::block)] >> -repetition[set(&Step::repetition)]
    >> -("SAME"_t >> a_variable[add(&Step::same)] % ","_t))
    >> Must(!("AS"_t | "{"_t), "the end of the step",
            "a step is its source, alias, block and repetition, in this order: ticks AS t { ... }+")
    >> no_where;

const auto negated_step = "NOT"_t[set(&Operand::negated, true)]
    >> Must(!"("_t, "one step", "to negate a whole pattern, give it an EVENT of its own and negate that")
    >> step[set(&Operand::step)];

const auto group = "("_t >> Nested(pattern, "parentheses", "give a part of the pattern an EVENT of its own")
    [set(&Operand::group)] >> -window[set(&Operand::window)]
    >> Must(")"_t, "an operator, WITHIN or ')'");

const auto operand = negated_step | group | step[set(&Operand::step)];

constexpr auto joint(Op op) {
  return [op](auto& context) { x3::_val(context).joint = Located<Op>{op, x3::_attr(context)}; };
}

const auto first_operand_def = operand;
const auto later_operand_def = ((("SEQ"_t[joint(Op::kSeq)] | "->"_t[joint(Op::kSeq)]) >> -window[set(&Operand::link)])
    | "AND"_t[joint(Op::kAnd)] | "OR"_t[joint(Op::kOr)] | "SIM"_t[joint(Op::kSim)]) >> operand;

const auto pattern_def = first_operand[kAppend] >> *later_operand[kAppend];

// Events

const auto logical_event_def = "EVENT"_t >> event_name[set(&LogicalEvent::name)]
    >> "="_t >> step[set(&LogicalEvent::step)];

const auto definition_def = "EVENT"_t >> event_name[set(&Definition::name)]
    >> ("subClassOf"_t | "AS"_t) >> disjunction[set(&Definition::expression)];

// EVERY is not reserved, so it is the policy only before an operand.
const auto policy = "NEXT"_t[set(&ComplexEvent::policy, Policy::kNext)]
    | ("EVERY"_t >> &("("_t | "NOT"_t | event_name) >> x3::eps[set(&ComplexEvent::policy, Policy::kNext)])
    | "ALL"_t[set(&ComplexEvent::policy, Policy::kAll)]
    | "STRICT"_t[set(&ComplexEvent::policy, Policy::kStrict)];

const auto partition = "PARTITION"_t >> by >> an_attribute[add(&ComplexEvent::partition)] % ","_t
    >> Must(!"."_t, "the attribute alone", "PARTITION BY takes no alias, since it applies to every step");

const auto condition_def = "EVENT"_t >> an_event_name[set(&Condition::alias)] >> a_block[set(&Condition::block)];
const auto conditions = "IF"_t >> opening_brace >> *condition[add(&ComplexEvent::conditions)]
    >> Must("}"_t, "EVENT or '}'");

const auto having = "HAVING"_t >> Must("("_t, "a condition in parentheses")
    >> expression[set(&ComplexEvent::having)] >> closing_parenthesis;

const auto column_def = expression[set(&Column::expression)]
    >> -("AS"_t >> Must(word, "the name of the column", "it is written without a ?")[set(&Column::name)]);
const auto select = "SELECT"_t >> column[add(&ComplexEvent::columns)] % ","_t
    >> -("FOR"_t >> Must("EACH"_t, "EACH") >> a_variable[add(&ComplexEvent::for_each)] % ","_t);

const auto overlap = "LONGEST"_t[set(&ComplexEvent::longest, true)]
    | "CONSUME"_t[set(&ComplexEvent::consume, true)];

const auto suppress = "SUPPRESS"_t >> a_duration[set(&ComplexEvent::suppress)]
    >> -("BY"_t >> expression[add(&ComplexEvent::suppress_by)] % ","_t);

const auto complex_event_def = "EVENT"_t >> an_event_name[set(&ComplexEvent::name)]
    >> Must("{"_t, "'{', '=' or subClassOf")
    >> Must("MATCH"_t, "MATCH") >> -policy >> pattern[set(&ComplexEvent::pattern)]
    >> -window[set(&ComplexEvent::window)] >> -partition >> no_where >> -conditions >> -having
    >> -select >> -overlap >> -suppress
    >> Must("}"_t, "the next clause or '}'",
            "an alias follows AS, and the clauses come in this order: MATCH, WITHIN, PARTITION BY, IF, "
            "HAVING, SELECT, FOR EACH, one of LONGEST and CONSUME, SUPPRESS");

// Queries

const auto reports = "QUERY"_t | "STREAM"_t | "RSTREAM"_t[set(&Query::reports, sparql::StreamOperator::kRelation)]
    | "ISTREAM"_t[set(&Query::reports, sparql::StreamOperator::kInsertions)]
    | "DSTREAM"_t[set(&Query::reports, sparql::StreamOperator::kDeletions)];
const auto registration = "REGISTER"_t >> Must(reports, "QUERY, STREAM, RSTREAM, ISTREAM or DSTREAM")
    >> an_event_name[set(&Query::name)]
    >> -("COMPUTED"_t >> Must("EVERY"_t, "EVERY") >> a_duration[set(&Query::every)]) >> -"AS"_t;
const auto query_def = (registration | &("SELECT"_t | "CONSTRUCT"_t | "ASK"_t | "DESCRIBE"_t))
    >> query_body[set(&Query::body)];

// Rules

const auto delay_def = "DELAY"_t >> a_duration[set(&Delay::length)]
    >> Must("FROM"_t, "FROM and a context") >> a_name[set(&Delay::other)];
const auto on_busy = "ON"_t >> Must("BUSY"_t, "BUSY")
    >> Must("IGNORE"_t | "RESTART"_t[set(&RuleBlock::restarts, true)], "IGNORE or RESTART");
const auto rule_block_def = "RULES"_t[set(&RuleBlock::keyword)]
    >> -(!("CLOCK"_t >> !"CLOCK"_t) >> name[set(&RuleBlock::name)])
    >> Must("CLOCK"_t, "CLOCK and the time between points") >> a_duration[set(&RuleBlock::clock)]
    >> *(("TAKES"_t >> a_duration[set(&RuleBlock::takes)]) | delay[add(&RuleBlock::delays)] | on_busy
         | "FEEDBACK"_t[set(&RuleBlock::has_feedback, true)] | ("FROM"_t >> a_string[set(&RuleBlock::imported)]))
    >> rule_list[set(&RuleBlock::list)];

const auto statement_def = Must(
    base[kBecome] | prefix[kBecome] | param[kBecome] | include[kBecome] | knowledge[kBecome]
        | ontology[kBecome] | stream[kBecome] | logical_event[kBecome] | definition[kBecome]
        | complex_event[kBecome] | query[kBecome] | rule_block[kBecome],
    "a statement", "one starts with PREFIX, BASE, PARAM, INCLUDE, KNOWLEDGE, ONTOLOGY, STREAM, EVENT, REGISTER or RULES");

// clang-format on

BOOST_SPIRIT_DEFINE(statement, base, prefix, param, include, knowledge, stream, attribute, logical_event,
                    complex_event, pattern, first_operand, later_operand, step, repetition, window, condition,
                    column)
BOOST_SPIRIT_DEFINE(ontology, definition, disjunction, conjunction, primary, comparison, facet, query, delay,
                    rule_block)

}  // namespace

Statement parse_statement(const sparql::ParseContext& context, std::size_t& offset) {
  State state{Reader(context)};
  const char* position = context.text.data() + offset;
  Statement result;
  x3::parse(position, context.text.data() + context.text.size(), x3::with<State>(state)[statement], result);
  offset = state.offset_of(position);
  return result;
}

}  // namespace semcep::patterns::syntax
