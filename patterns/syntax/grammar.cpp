// The grammar of programs. A new statement is a struct in tree.h, a rule here and a case in the binder.
#include "patterns/syntax/grammar.h"

#include "patterns/syntax/combinators.h"

namespace semcep::patterns::syntax {
namespace {

using Op = PatternNode::Op;

const Terminal word(&Reader::word);
const Terminal name(&Reader::name);
const Terminal prefix_name(&Reader::prefix);
const Terminal iri(&Reader::iri);
const Terminal type(&Reader::type);
const Terminal variable(&Reader::variable);
const Terminal constant(&Reader::constant);
const Terminal duration(&Reader::duration);
const Terminal block(&Reader::block);
const Terminal expression(&Reader::expression);
const Terminal iri_template(&Reader::iri_template);

// The tag tells apart two rules for one node.
template <typename Node, typename Tag>
struct RuleId {};
template <typename Node, typename Tag = void>
using Rule = x3::rule<RuleId<Node, Tag>, Node>;

const Rule<Statement> statement;
const Rule<Base> base;
const Rule<Prefix> prefix;
const Rule<Param> param;
const Rule<Include> include;
const Rule<Knowledge> knowledge;
const Rule<Stream> stream;
const Rule<Attribute> attribute;
const Rule<LogicalEvent> logical_event;
const Rule<ComplexEvent> complex_event;
const Rule<std::vector<Operand>> pattern;
const Rule<Operand> first_operand;
const Rule<Operand, struct Later> later_operand;
const Rule<Step> step;
const Rule<Repetition> repetition;
const Rule<Window> window;
const Rule<Condition> condition;
const Rule<Column> column;

constexpr std::string_view kNameHint =
    "a name that is a keyword, or has other than letters, digits and _, goes in backticks";
constexpr std::string_view kTypeHint =
    "the types are TIMESTAMP, STRING, INTEGER, DECIMAL, DOUBLE, BOOLEAN and IRI";

const Must a_name(name, "a name", kNameHint);
const Must a_source(name, "a stream or an event", kNameHint);
const Must an_attribute(word, "the name of an attribute");
const Must an_iri(iri, "an IRI in angle brackets");
const Must a_variable(variable, "a variable");
const Must a_string(constant, "a string in quotes");
const Must a_duration(duration, "a duration", "such as 30s, 5 minutes or PT1H");
const Must a_count(constant, "a count");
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

const auto knowledge_def = "KNOWLEDGE"_t >> -name[set(&Knowledge::name)]
    >> Must(constant, "a file or a URL in quotes")[set(&Knowledge::location)]
    >> -("REFRESH"_t >> a_duration[set(&Knowledge::refresh)]);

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

const auto stream_def = "STREAM"_t >> a_name[set(&Stream::name)]
    >> Must(attributes | every, "attributes in parentheses, or EVERY");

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
    >> -("SAME"_t >> a_variable[add(&Step::same)] % ","_t));

const auto negated_step = "NOT"_t[set(&Operand::negated, true)]
    >> Must(!"("_t, "one step", "to negate a whole pattern, give it an EVENT of its own and negate that")
    >> step[set(&Operand::step)];

const auto group = "("_t >> Nested(pattern)[set(&Operand::group)] >> -window[set(&Operand::window)]
    >> Must(")"_t, "an operator, WITHIN or ')'");

const auto operand = negated_step | group | step[set(&Operand::step)];

constexpr auto joint(Op op) {
  return [op](auto& context) { x3::_val(context).joint = Located<Op>{op, x3::_attr(context)}; };
}

const auto first_operand_def = operand;
const auto later_operand_def = (("SEQ"_t[joint(Op::kSeq)] >> -window[set(&Operand::link)])
    | "AND"_t[joint(Op::kAnd)] | "OR"_t[joint(Op::kOr)] | "SIM"_t[joint(Op::kSim)]) >> operand;

const auto pattern_def = first_operand[kAppend] >> *later_operand[kAppend];

// Events

const auto logical_event_def = "EVENT"_t >> name[set(&LogicalEvent::name)]
    >> "="_t >> step[set(&LogicalEvent::step)];

const auto policy = "NEXT"_t[set(&ComplexEvent::policy, Policy::kNext)]
    | "ALL"_t[set(&ComplexEvent::policy, Policy::kAll)]
    | "STRICT"_t[set(&ComplexEvent::policy, Policy::kStrict)];

const auto partition = "PARTITION"_t >> by >> an_attribute[add(&ComplexEvent::partition)] % ","_t
    >> Must(!"."_t, "the attribute alone", "PARTITION BY takes no alias, since it applies to every step");

const auto condition_def = "EVENT"_t >> a_name[set(&Condition::alias)]
    >> Must(block, "a block in braces")[set(&Condition::block)];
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

const auto complex_event_def = "EVENT"_t >> a_name[set(&ComplexEvent::name)] >> Must("{"_t, "'{' or '='")
    >> Must("MATCH"_t, "MATCH") >> -policy >> pattern[set(&ComplexEvent::pattern)]
    >> -window[set(&ComplexEvent::window)] >> -partition >> -conditions >> -having
    >> -select >> -overlap >> -suppress
    >> Must("}"_t, "the next clause or '}'",
            "an alias follows AS, and the clauses come in this order: MATCH, WITHIN, PARTITION BY, IF, "
            "HAVING, SELECT, FOR EACH, one of LONGEST and CONSUME, SUPPRESS");

const auto statement_def = Must(
    base[kBecome] | prefix[kBecome] | param[kBecome] | include[kBecome] | knowledge[kBecome]
        | stream[kBecome] | logical_event[kBecome] | complex_event[kBecome],
    "a statement", "one starts with PREFIX, BASE, PARAM, INCLUDE, KNOWLEDGE, STREAM or EVENT");

// clang-format on

BOOST_SPIRIT_DEFINE(statement, base, prefix, param, include, knowledge, stream, attribute, logical_event,
                    complex_event, pattern, first_operand, later_operand, step, repetition, window, condition,
                    column)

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
