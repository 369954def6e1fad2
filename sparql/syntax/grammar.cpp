// The grammar of SPARQL 1.1 (section 19.8), with the terms of the pattern language and the windows of RSP-QL,
// C-SPARQL and CQELS-QL.
// `a > b` commits: if b does not follow a, the error says that b was expected, by its name.
// What is easier to explain than to parse, such as the number of arguments, is left to the translation.
#include "sparql/syntax/grammar.h"

#include <boost/spirit/home/x3/auxiliary/eps.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive/expect.hpp>
#include <boost/spirit/home/x3/directive/with.hpp>
#include <boost/spirit/home/x3/nonterminal.hpp>
#include <boost/spirit/home/x3/operator.hpp>

#include "sparql/syntax/reader.h"

namespace semcep::sparql::syntax {
namespace {

namespace x3 = boost::spirit::x3;

Reader& reader_of(const auto& context) { return x3::get<Reader>(context); }

struct TerminalParser : x3::parser<TerminalParser> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  bool parse(const char*& first, const char* /*last*/, const auto& context, x3::unused_type,
             x3::unused_type) const {
    return reader_of(context).accept(terminal, first);
  }

  Terminal terminal;
};

// Makes one tree of all that its subject leaves on the stack.
template <typename Subject>
struct TreeParser : x3::unary_parser<Subject, TreeParser<Subject>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  bool parse(const char*& first, const char* last, const auto& context, x3::unused_type,
             x3::unused_type) const {
    Reader& reader = reader_of(context);
    const std::size_t height = reader.height();
    const char* const begin = first;
    if (!this->subject.parse(first, last, context, x3::unused, x3::unused)) {
      reader.drop_above(height);
      return false;
    }
    if (wraps_one || reader.height() > height + 1) reader.wrap_above(height, kind, begin, first);
    return true;
  }

  Kind kind;
  bool wraps_one;
};

// Counts a level of nesting. Every cycle of rules passes one of these.
template <typename Subject>
struct NestedParser : x3::unary_parser<Subject, NestedParser<Subject>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  bool parse(const char*& first, const char* last, const auto& context, x3::unused_type,
             x3::unused_type) const {
    reader_of(context).descend(first);
    const bool matched = this->subject.parse(first, last, context, x3::unused, x3::unused);
    reader_of(context).ascend();
    return matched;
  }
};

// A keyword or a symbol.
constexpr TerminalParser lit(std::string_view text) { return {{}, {.text = text}}; }
constexpr TerminalParser leaf(Kind kind, std::string_view text) { return {{}, {.text = text, .leaf = kind}}; }
constexpr TerminalParser op(std::string_view text) { return leaf(Kind::kOperator, text); }
constexpr TerminalParser token(Kind kind, Terminal::Scan scan, std::string_view name) {
  return {{}, {name, scan, kind}};
}
// For looking ahead: it leaves nothing on the stack.
constexpr TerminalParser any(Terminal::Scan scan) { return {{}, {.scan = scan}}; }

template <typename Subject>
constexpr TreeParser<Subject> tree(Kind kind, const Subject& subject) {
  return {{subject}, kind, true};
}
// A tree only where there are several parts.
template <typename Subject>
constexpr TreeParser<Subject> chain(Kind kind, const Subject& subject) {
  return {{subject}, kind, false};
}
template <typename Subject>
constexpr NestedParser<Subject> nested(const Subject& subject) {
  return {{subject}};
}
constexpr auto separated(const auto& item, const auto& separator) { return item >> *(separator > item); }

}  // namespace
}  // namespace semcep::sparql::syntax

template <>
struct boost::spirit::x3::get_info<semcep::sparql::syntax::TerminalParser> {
  using result_type = std::string;
  std::string operator()(const semcep::sparql::syntax::TerminalParser& parser) const {
    const std::string text(parser.terminal.text);
    const bool is_keyword = text.front() >= 'A' && text.front() <= 'Z';
    return parser.terminal.scan != nullptr || is_keyword ? text : "'" + text + "'";
  }
};

namespace semcep::sparql::syntax {
namespace {

constexpr x3::rule<struct IriRule> iri{"an IRI"};
constexpr x3::rule<struct TermRule> term{kTerm};
constexpr x3::rule<struct ResourceRule> resource{"a variable or an IRI"};
constexpr x3::rule<struct NodeRule> node{kTerm};
constexpr x3::rule<struct ObjectRule> object{kTerm};
constexpr x3::rule<struct QuotedRule> quoted{"'<<'"};
constexpr x3::rule<struct QuotedPartRule> quoted_part{kTerm};
constexpr x3::rule<struct QuotedVerbRule> quoted_verb{kProperty};
constexpr x3::rule<struct PropertyRule> property{kProperty};
constexpr x3::rule<struct PropertiesRule> properties{kProperty};
constexpr x3::rule<struct TriplesRule> triples{"a triple"};
constexpr x3::rule<struct TripleEndRule> triple_end{kEndOfTriple};
constexpr x3::rule<struct PathRule> path{kProperty};
constexpr x3::rule<struct PathSequenceRule> path_sequence{kProperty};
constexpr x3::rule<struct PathStepRule> path_step{kProperty};
constexpr x3::rule<struct PathElementRule> path_element{kProperty};
constexpr x3::rule<struct LinkRule> link{kProperty};
constexpr x3::rule<struct ExcludedLinkRule> excluded_link{kProperty};
constexpr x3::rule<struct ExcludedLinksRule> excluded_links{kProperty};
constexpr x3::rule<struct ExpressionRule> expression{kExpression};
constexpr x3::rule<struct ConjunctionRule> conjunction{kExpression};
constexpr x3::rule<struct ComparisonRule> comparison{kExpression};
constexpr x3::rule<struct SumRule> sum{kExpression};
constexpr x3::rule<struct ProductRule> product{kExpression};
constexpr x3::rule<struct UnaryRule> unary{kExpression};
constexpr x3::rule<struct PrimaryRule> primary{kExpression};
constexpr x3::rule<struct BracketedRule> bracketed{"'('"};
constexpr x3::rule<struct ListRule> list{"a list in parentheses"};
constexpr x3::rule<struct ListEndRule> list_end{"',' or ')'"};
constexpr x3::rule<struct ArgumentsRule> arguments{"'('"};
constexpr x3::rule<struct ConstraintRule> constraint{"a condition in parentheses"};
constexpr x3::rule<struct GroupRule> group{"'{'"};
constexpr x3::rule<struct GroupEndRule> group_end{kEndOfGroup};
constexpr x3::rule<struct ElementRule> element{"a pattern"};
constexpr x3::rule<struct ServiceNameRule> service_name{"the name of a source"};
constexpr x3::rule<struct AssignmentRule> assignment{"'('"};
constexpr x3::rule<struct ValuesRule> values{"VALUES"};
constexpr x3::rule<struct TableRule> table{"a variable, or variables in parentheses"};
constexpr x3::rule<struct ProjectionRule> projection{"'*', a variable or (expression AS ?variable)"};
constexpr x3::rule<struct DescribedRule> described{"'*', a variable or an IRI"};
constexpr x3::rule<struct GroupKeyRule> group_key{"a variable, or an expression in parentheses"};
constexpr x3::rule<struct OrderKeyRule> order_key{"a variable, or an expression in parentheses"};
constexpr x3::rule<struct CountRule> count{"a whole number"};
constexpr x3::rule<struct ModifiersRule> modifiers{"a solution modifier"};
constexpr x3::rule<struct BodyRule> body{"WHERE or '{'"};
constexpr x3::rule<struct ConstructionRule> construction{"'{' or WHERE"};
constexpr x3::rule<struct FormRule> form{"SELECT, ASK, CONSTRUCT or DESCRIBE"};
constexpr x3::rule<struct DatasetRule> dataset{"FROM"};
constexpr x3::rule<struct StreamRule> stream{"the name or IRI of a stream"};
constexpr x3::rule<struct AmountRule> amount{"a duration such as 5m, or a count"};
constexpr x3::rule<struct SizeRule> size{"RANGE, TRIPLES, EVENTS, NOW or ALL"};
constexpr x3::rule<struct ExtentEndRule> extent_end{"STEP, SLIDE, TUMBLING or ']'"};
constexpr x3::rule<struct ExtentRule> extent{"a window such as [RANGE 5m STEP 1m]"};
constexpr x3::rule<struct WindowOnRule> window_on{"ON and a stream"};
constexpr x3::rule<struct FromWindowRule> from_window{"a window"};
constexpr x3::rule<struct StreamGroupRule> stream_group{"STREAM"};
constexpr x3::rule<struct QuadsRule> quads{"'{'"};
constexpr x3::rule<struct GraphNameRule> graph_name{"GRAPH and an IRI"};
constexpr x3::rule<struct OneGraphRule> one_graph{"DEFAULT or an IRI"};
constexpr x3::rule<struct GraphsRule> graphs{"DEFAULT, NAMED, ALL, or GRAPH and an IRI"};
constexpr x3::rule<struct ChangeRule> change{"DELETE or INSERT"};
constexpr x3::rule<struct OperationRule> operation{"an update"};

// Terms

constexpr auto is_extended = [](const auto& context) { x3::_pass(context) = reader_of(context).extended(); };
constexpr auto extended = x3::eps[is_extended];
constexpr auto is_windowed = [](const auto& context) { x3::_pass(context) = reader_of(context).windowed(); };
constexpr auto windowed = x3::eps[is_windowed];
constexpr auto keyword(std::string_view text) { return leaf(Kind::kName, text); }

constexpr auto full_iri = token(Kind::kIri, &Scanner::iri, "an IRI in angle brackets");
constexpr auto prefixed_name = token(Kind::kPrefixedName, &Scanner::prefixed_name, "a prefix such as 'ex:'");
constexpr auto variable = token(Kind::kVariable, &Scanner::variable, "a variable");
constexpr auto string = token(Kind::kString, &Scanner::string, "a string");
constexpr auto language = token(Kind::kLanguage, &Scanner::language, "a language");
constexpr auto number = token(Kind::kNumber, &Scanner::number, "a number");
constexpr auto blank_label = token(Kind::kBlankLabel, &Scanner::blank_label, "a blank node");
constexpr auto word = token(Kind::kName, &Scanner::word, "a name");
constexpr auto name = extended >> token(Kind::kName, &Scanner::name, "a name");
constexpr auto attribute = extended >> token(Kind::kAttribute, &Scanner::attribute, "an attribute");
constexpr auto duration = extended >> token(Kind::kDuration, &Scanner::duration, "a duration");

constexpr auto iri_def = full_iri | prefixed_name;
constexpr auto resource_def = variable | iri | attribute;
constexpr auto term_def = resource | duration | number | leaf(Kind::kBoolean, "true") |
                          leaf(Kind::kBoolean, "false") |
                          chain(Kind::kLiteral, string >> -(language | (lit("^^") > iri)));

// Paths

constexpr auto link_def = iri | leaf(Kind::kTypeKeyword, "a");
constexpr auto excluded_link_def = link | tree(Kind::kInverse, lit("^") > link);
constexpr auto excluded_links_def =
    excluded_link | (lit("(") > -separated(excluded_link, lit("|")) > lit(")"));
// The longest token wins: `+1` and `?x` are objects.
constexpr auto repetition = !any(&Scanner::number) >> !any(&Scanner::variable) >>
                            (op("*") | op("+") | op("?"));
constexpr auto path_element_def = chain(
    Kind::kRepeated,
    (link | tree(Kind::kNegated, lit("!") > excluded_links) | (lit("(") > path > lit(")"))) >> -repetition);
constexpr auto path_step_def = path_element | tree(Kind::kInverse, lit("^") > path_element);
constexpr auto path_sequence_def = chain(Kind::kSequence, separated(path_step, lit("/")));
constexpr auto path_def = nested(chain(Kind::kAlternative, separated(path_sequence, lit("|"))));

// Triples

constexpr auto quoted_part_def = blank_label | term | quoted | tree(Kind::kBlankNode, lit("[") > lit("]"));
constexpr auto quoted_verb_def = resource | leaf(Kind::kTypeKeyword, "a");
constexpr auto quoted_def =
    tree(Kind::kQuoted, lit("<<") > nested(x3::expect[quoted_part] > quoted_verb > quoted_part) > lit(">>"));
constexpr auto object_def =
    chain(Kind::kAnnotated, node >> -(lit("{|") > nested(x3::expect[properties]) > lit("|}")));
constexpr auto node_def = blank_label | term | quoted |
                          nested(tree(Kind::kBlankNode, lit("[") > -properties > lit("]")) |
                                 tree(Kind::kCollection, lit("(") > *node > lit(")")));
constexpr auto property_def =
    tree(Kind::kProperty, (variable | path | attribute | (windowed >> leaf(Kind::kAtKeyword, "@"))) > object >
                              *(lit(",") > object));
constexpr auto properties_def = property >> *(lit(";") >> -property);
// Only `[ :p :o ]` and `( :a :b )` stand alone.
constexpr auto stands_alone = &((lit("[") >> !lit("]")) | (lit("(") >> !lit(")")));
constexpr auto triples_def =
    tree(Kind::kTriples, (stands_alone >> node >> -properties) | (node > properties)) > triple_end;
constexpr auto triple_end_def =
    lit(".") |
    &(lit("}") | lit("{") | lit("FILTER") | lit("OPTIONAL") | lit("MINUS") | lit("BIND") | lit("VALUES") |
      lit("GRAPH") | lit("SERVICE") | (windowed >> (lit("WINDOW") | lit("STREAM") | lit("NAF"))));

// Expressions

constexpr auto distinct = leaf(Kind::kDistinct, "DISTINCT");
constexpr auto star = leaf(Kind::kStar, "*");

constexpr auto list_end_def = lit(")");
constexpr auto list_def = lit("(") >
                          (lit(")") | (x3::expect[expression] > *(lit(",") > expression) > list_end));
constexpr auto separator = tree(Kind::kSeparator, lit(";") > lit("SEPARATOR") > lit("=") > string);
constexpr auto arguments_def =
    tree(Kind::kArguments, lit("(") > (lit(")") | (-distinct > (star | x3::expect[expression]) >
                                                   *(lit(",") > expression) > -separator > list_end)));
// These two may follow a list of conditions, and be followed by a parenthesis.
constexpr auto function_name = !lit("HAVING") >> !lit("VALUES") >> word;

constexpr auto bracketed_def = lit("(") > expression > lit(")");
constexpr auto constraint_def = bracketed | tree(Kind::kExists, lit("EXISTS") > group) |
                                tree(Kind::kNotExists, (lit("NOT") >> lit("EXISTS")) > group) |
                                tree(Kind::kCall, (iri | function_name) >> arguments);
constexpr auto primary_def = constraint | term | quoted | name;
// `-1` is a literal, and `-1m` the negation of one.
constexpr auto sign = op("-") | op("+");
constexpr auto signs_number = !(extended >> (lit("-") | lit("+")) >> any(&Scanner::duration)) >>
                              any(&Scanner::number);
constexpr auto unary_def = tree(Kind::kUnary, (!signs_number >> (op("!") | sign)) > primary) | primary;
constexpr auto product_def = chain(Kind::kBinary, separated(unary, op("*") | op("/")));
constexpr auto sum_def = chain(Kind::kBinary, separated(product, sign));
// SPARQL reads the `<?b&&?c>` of `?a<?b&&?c>?d` as an IRI; the pattern language does not.
constexpr auto comparator = (extended | !any(&Scanner::iri)) >>
                            (op("=") | op("!=") | op("<=") | op(">=") | op("<") | op(">"));
constexpr auto comparison_def =
    chain(Kind::kBinary, sum >> -((comparator > sum) | tree(Kind::kIn, lit("IN") > list) |
                                  tree(Kind::kNotIn, (lit("NOT") >> lit("IN")) > list)));
constexpr auto conjunction_def = chain(Kind::kAnd, separated(comparison, lit("&&")));
constexpr auto expression_def = nested(chain(Kind::kOr, separated(conjunction, lit("||"))));

// Windows

constexpr auto stream_def = tree(Kind::kStream, iri | name | variable);
constexpr auto amount_def = duration | number | variable;
constexpr auto counted = (keyword("TRIPLES") | keyword("EVENTS")) > amount;
constexpr auto size_def = keyword("NOW") | keyword("ALL") | counted | (lit("RANGE") >> counted) |
                          (keyword("RANGE") > amount) | duration;
constexpr auto step = tree(Kind::kStep, ((lit("STEP") | lit("SLIDE")) > amount) | lit("TUMBLING"));
constexpr auto extent_end_def = lit("]");
constexpr auto extent_def = tree(Kind::kExtent, lit("[") > size > -lit(",") > -step > extent_end);

constexpr auto window_on_def = lit("ON") > -lit("STREAM") > stream;
constexpr auto window_on_stream = (extent > window_on) | (x3::expect[window_on] > extent);
constexpr auto from_window_def =
    tree(Kind::kFromWindow,
         ((lit("NAMED") >> lit("WINDOW")) > tree(Kind::kWindowName, x3::expect[iri]) > window_on_stream) |
             (lit("WINDOW") > -iri > window_on_stream) |
             ((-tree(Kind::kWindowName, lit("NAMED")) >> lit("STREAM")) > stream > extent));

constexpr auto stream_group_def =
    tree(Kind::kStreamGroup, lit("STREAM") > stream > -tree(Kind::kTimed, lit("@") > term) >
                                 -((lit("WINDOW") > extent) | extent) > group);
constexpr auto window_element =
    tree(Kind::kWindow, lit("WINDOW") > resource > group) | stream_group |
    tree(Kind::kFilter, tree(Kind::kNotExists, tree(Kind::kGroup, lit("NAF") > stream_group)));

// Patterns

constexpr auto cell = term | quoted | leaf(Kind::kUndef, "UNDEF");
constexpr auto table_def = (tree(Kind::kRow, variable) > lit("{") > *tree(Kind::kRow, cell) > lit("}")) |
                           (tree(Kind::kRow, lit("(") > *variable > lit(")")) > lit("{") >
                            *tree(Kind::kRow, lit("(") > *cell > lit(")")) > lit("}"));
constexpr auto values_def = tree(Kind::kValues, lit("VALUES") > table);

constexpr auto assignment_def = lit("(") > expression > lit("AS") > variable > lit(")");
constexpr auto service_name_def = variable | iri | name;
constexpr auto element_def =
    tree(Kind::kFilter, lit("FILTER") > constraint) | tree(Kind::kOptional, lit("OPTIONAL") > group) |
    tree(Kind::kMinus, lit("MINUS") > group) | tree(Kind::kBind, lit("BIND") > assignment) |
    tree(Kind::kGraph, lit("GRAPH") > resource > group) |
    tree(Kind::kService, lit("SERVICE") > -leaf(Kind::kSilent, "SILENT") > service_name > group) | values |
    (windowed >> window_element) | chain(Kind::kUnion, separated(group, lit("UNION")));

constexpr auto select_clause = lit("SELECT") > -(distinct | lit("REDUCED")) > projection;
constexpr auto group_end_def = lit("}");
constexpr auto group_def =
    tree(Kind::kGroup, lit("{") > nested((tree(Kind::kSelect, select_clause > body) > lit("}")) |
                                         (*((element >> -lit(".")) | triples) > group_end)));

// Queries

constexpr auto projection_def =
    tree(Kind::kProjection, star | +(variable | tree(Kind::kAssignment, assignment)));
constexpr auto described_def = tree(Kind::kProjection, star | +resource);
constexpr auto group_key_def =
    chain(Kind::kAssignment, lit("(") > expression > -(lit("AS") > variable) > lit(")")) | constraint |
    variable;
constexpr auto order_key_def =
    (lit("ASC") > bracketed) | tree(Kind::kDescending, lit("DESC") > bracketed) | constraint | variable;
constexpr auto count_def = number | variable;
constexpr auto limit = tree(Kind::kLimit, lit("LIMIT") > count);
constexpr auto offset = tree(Kind::kOffset, lit("OFFSET") > count);
constexpr auto modifiers_def = -tree(Kind::kGroupBy, lit("GROUP") > lit("BY") > group_key > *group_key) >>
                               -tree(Kind::kHaving, lit("HAVING") > constraint > *constraint) >>
                               -tree(Kind::kOrderBy, lit("ORDER") > lit("BY") > order_key > *order_key) >>
                               -((limit >> -offset) | (offset >> -limit)) >> -values;
constexpr auto where = (lit("WHERE") > group) | group;
constexpr auto body_def = where >> modifiers;

constexpr auto dataset_def =
    *(lit("FROM") > ((windowed >> from_window) | tree(Kind::kFromNamed, lit("NAMED") > iri) |
                     tree(Kind::kFrom, x3::expect[iri])));
constexpr auto reports = -(windowed >> (leaf(Kind::kReports, "RSTREAM") | leaf(Kind::kReports, "ISTREAM") |
                                        leaf(Kind::kReports, "DSTREAM")));
constexpr auto construction_def = (tree(Kind::kTemplate, lit("{") > *triples > lit("}")) > dataset > body) |
                                  (dataset >> &lit("WHERE") >> body);
constexpr auto form_def = tree(Kind::kSelect, lit("SELECT") > reports > -(distinct | lit("REDUCED")) >
                                                  projection > dataset > body) |
                          tree(Kind::kAsk, lit("ASK") > dataset > body) |
                          tree(Kind::kConstruct, lit("CONSTRUCT") > reports > construction) |
                          tree(Kind::kDescribe, lit("DESCRIBE") > described > dataset > -where > modifiers);
constexpr auto declaration =
    tree(Kind::kBase, lit("BASE") > full_iri) | tree(Kind::kPrefix, lit("PREFIX") > prefixed_name > full_iri);
constexpr auto query = tree(Kind::kQuery, *declaration > form);

// Updates

constexpr auto silent = -leaf(Kind::kSilent, "SILENT");
constexpr auto graph_name_def = lit("GRAPH") > iri;
constexpr auto one_graph_def = keyword("DEFAULT") | graph_name | iri;
constexpr auto graphs_def = graph_name | keyword("DEFAULT") | keyword("NAMED") | keyword("ALL");
constexpr auto management = tree(
    Kind::kManage,
    (keyword("LOAD") > silent > iri > -(lit("INTO") > graph_name)) |
        ((keyword("CLEAR") | keyword("DROP")) > silent > graphs) | (keyword("CREATE") > silent > graph_name) |
        ((keyword("ADD") | keyword("COPY") | keyword("MOVE")) > silent > one_graph > lit("TO") > one_graph));

constexpr auto graph_triples =
    tree(Kind::kGraph, lit("GRAPH") > resource > lit("{") > tree(Kind::kGroup, *triples) > lit("}"));
constexpr auto quads_def = lit("{") > *((graph_triples >> -lit(".")) | triples) > lit("}");
constexpr auto deletion = tree(Kind::kDelete, x3::expect[quads]);
constexpr auto insertion = tree(Kind::kInsert, x3::expect[quads]);
constexpr auto data = leaf(Kind::kData, "DATA");
constexpr auto using_clause = lit("USING") > (tree(Kind::kFromNamed, lit("NAMED") > iri) |
                                              tree(Kind::kFrom, x3::expect[iri]));
constexpr auto change_def = ((lit("DELETE") > deletion > -(lit("INSERT") > insertion)) |
                             (lit("INSERT") > insertion)) > *using_clause > lit("WHERE") > group;
constexpr auto operation_def =
    management | tree(Kind::kModify, (lit("INSERT") >> data >> insertion) |
                                         (lit("DELETE") >> (data | lit("WHERE")) >> deletion) |
                                         (tree(Kind::kWith, lit("WITH") > iri) > change) | change);
constexpr auto update =
    tree(Kind::kUpdate, *declaration >> -operation >> *(lit(";") >> *declaration >> -operation));

BOOST_SPIRIT_DEFINE(quads, graph_name, one_graph, graphs, change, operation)
BOOST_SPIRIT_DEFINE(dataset, stream, amount, size, extent_end, extent, window_on, from_window, stream_group)
BOOST_SPIRIT_DEFINE(iri, term, resource, node, property, properties, triples, triple_end)
BOOST_SPIRIT_DEFINE(object, quoted, quoted_part, quoted_verb)
BOOST_SPIRIT_DEFINE(path, path_sequence, path_step, path_element, link, excluded_link, excluded_links)
BOOST_SPIRIT_DEFINE(expression, conjunction, comparison, sum, product, unary, primary, bracketed)
BOOST_SPIRIT_DEFINE(list, list_end, arguments, constraint)
BOOST_SPIRIT_DEFINE(assignment, group, group_end, element, service_name, values, table)
BOOST_SPIRIT_DEFINE(projection, described, group_key, order_key, count, modifiers, body, construction, form)

}  // namespace

Tree read(Start start, const ParseContext& context, std::size_t& offset) {
  Reader reader(context, start == Start::kWindowedQuery);
  const char* place = context.text.data() + offset;
  const auto run = [&](const auto& parser) {
    x3::parse(place, context.text.data() + context.text.size(), x3::with<Reader>(reader)[parser]);
  };
  try {
    switch (start) {
      case Start::kQuery:
      case Start::kWindowedQuery: run(query); break;
      case Start::kUpdate: run(update); break;
      case Start::kGroup: run(x3::expect[group]); break;
      case Start::kExpression: run(x3::expect[expression]); break;
      case Start::kTerm: run(x3::expect[term]); break;
    }
  } catch (const x3::expectation_failure<const char*>& failure) {
    throw reader.expected(failure.where(), failure.which());
  }
  if (start == Start::kQuery && !reader.at_end(place)) throw reader.expected(place, "the end of the query");
  if (start == Start::kUpdate && !reader.at_end(place)) {
    throw reader.expected(place, "an update such as INSERT, DELETE, LOAD or CLEAR, with ';' between two");
  }
  offset = reader.offset_of(place);
  return reader.take_result();
}

}  // namespace semcep::sparql::syntax
