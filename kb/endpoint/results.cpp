#include "kb/endpoint/results.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include <expat.h>
#include <simdjson.h>

#include "model/lexical.h"
#include "model/text.h"
#include "model/vocabulary.h"

namespace semcep::kb::endpoint {
namespace {

using model::Value;

constexpr std::size_t kDeepest = simdjson::DEFAULT_MAX_DEPTH;
constexpr const char* kTooDeep = "it is nested more than 1,024 deep";
constexpr std::array<std::string_view, 3> kPartNames{"subject", "predicate", "object"};

// What the two formats have in common.
class Builder {
 public:
  Builder(const ResultsOptions& options, model::TermTable& terms)
      : options_(options),
        terms_(terms),
        results_{model::Table(options.columns.size()), options.from_virtuoso} {}

  void declare(std::string_view variable) { declared_.insert(column_of(variable)); }
  void add_row() { results_.rows.add_row(); }

  void bind(std::string_view variable, Value value) {
    if (results_.rows.empty()) throw MalformedResults("a binding is outside any result");
    results_.rows[results_.rows.size() - 1][column_of(variable)] = value;
  }

  Value value_of(std::string_view type, model::TermView term) {
    if (type == "uri") return terms_.iri(term.text);
    if (type == "bnode") return terms_.blank(options_.blank_prefix + std::to_string(blank_number(term.text)));
    if (type != "literal" && type != "typed-literal")
      throw MalformedResults("a term has the unknown type '" + model::printable(type) + "'");
    results_.from_virtuoso |= type == "typed-literal";
    term.type = model::TermType::kLiteral;
    const Value respelled = results_.from_virtuoso ? canonical(term) : Value();
    return respelled.is_bound() ? respelled : terms_.intern(term);
  }

  Value quoted(const std::array<Value, 3>& parts) {
    const Value triple = terms_.triple(parts[0], parts[1], parts[2]);
    if (!triple.is_bound()) throw MalformedResults("a quoted triple is no triple, or is nested too deeply");
    return triple;
  }

  Results finish() {
    if (declared_.size() != options_.columns.size()) throw MalformedResults("variables are missing");
    return std::move(results_);
  }

 private:
  [[nodiscard]] std::size_t column_of(std::string_view variable) const {
    const auto found = std::ranges::find(options_.columns, variable);
    if (found == options_.columns.end())
      throw MalformedResults("the variable '" + model::printable(variable) + "' was not asked for");
    return found - options_.columns.begin();
  }

  // A server's own labels need not be valid in any RDF syntax.
  std::size_t blank_number(std::string_view label) {
    return blanks_.try_emplace(std::string(label), blanks_.size()).first->second;
  }

  static Value canonical(const model::TermView& literal) {
    if (literal.datatype == model::xsd::kDayTimeDuration && model::parse_double(literal.text)) {
      const bool is_negative = literal.text.starts_with('-');
      const std::string seconds(literal.text.substr(is_negative ? 1 : 0));
      return model::literal_value((is_negative ? "-PT" : "PT") + seconds + 'S', literal.datatype);
    }
    const Value value = model::literal_value(literal.text, literal.datatype);
    const bool is_respelled = value.is_number() || value.kind() == model::Kind::kBoolean;
    return is_respelled && model::inline_datatype(value.kind()) == literal.datatype ? value : Value();
  }

  const ResultsOptions& options_;
  model::TermTable& terms_;
  Results results_;
  std::set<std::size_t> declared_;
  std::unordered_map<std::string, std::size_t> blanks_;
};

std::string_view optional_member(simdjson::dom::object object, std::string_view name) {
  const auto member = object[name];
  return member.error() == simdjson::NO_SUCH_FIELD ? std::string_view() : member.get_string().value();
}

Value json_term(simdjson::dom::object term, Builder& builder) {
  const std::string_view type = term["type"].get_string().value();
  if (type == "triple") {
    std::array<Value, 3> parts;
    for (std::size_t place = 0; place < parts.size(); ++place)
      parts[place] = json_term(term["value"][kPartNames[place]], builder);
    return builder.quoted(parts);
  }
  return builder.value_of(type, {.text = term["value"].get_string().value(),
                                 .datatype = optional_member(term, "datatype"),
                                 .language = optional_member(term, "xml:lang")});
}

void read_json(const std::string& body, Builder& builder) try {
  simdjson::dom::parser parser;
  const simdjson::dom::element document = parser.parse(body);
  const simdjson::dom::array variables = document["head"]["vars"];
  for (const std::string_view variable : variables) builder.declare(variable);
  const simdjson::dom::array rows = document["results"]["bindings"];
  for (const simdjson::dom::object row : rows) {
    builder.add_row();
    for (const auto [variable, term] : row) builder.bind(variable, json_term(term, builder));
  }
} catch (const simdjson::simdjson_error& error) {
  throw MalformedResults(error.error() == simdjson::DEPTH_ERROR ? kTooDeep : error.what());
}

class XmlReader {
 public:
  explicit XmlReader(Builder& builder) : builder_(builder) {}

  void read(const std::string& body) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), guarded<&XmlReader::open>, guarded<&XmlReader::close>);
    XML_SetCharacterDataHandler(parser_.get(), guarded<&XmlReader::add_text>);
    XML_SetStartDoctypeDeclHandler(parser_.get(), guarded<&XmlReader::refuse_doctype>);
    const XML_Status status = XML_Parse(parser_.get(), body.data(), static_cast<int>(body.size()), XML_TRUE);
    if (failure_) std::rethrow_exception(failure_);
    if (status != XML_STATUS_OK) throw MalformedResults(XML_ErrorString(XML_GetErrorCode(parser_.get())));
    if (!has_results_) throw MalformedResults("there is no <results> element");
  }

 private:
  static constexpr char kAfterNamespace = '|';

  struct Quoted {
    std::array<Value, 3> parts;
    std::optional<std::size_t> place;  // while inside a part
  };

  // Exceptions must not pass through expat.
  template <auto Method, typename... Arguments>
  static void guarded(void* data, Arguments... arguments) {
    auto& reader = *static_cast<XmlReader*>(data);
    try {
      if (!reader.failure_) (reader.*Method)(arguments...);
    } catch (...) {
      reader.failure_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  static std::string_view local(std::string_view name) {
    return name.substr(name.rfind(kAfterNamespace) + 1);
  }

  static std::string_view attribute(const char** attributes, std::string_view name) {
    for (; *attributes != nullptr; attributes += 2) {
      if (local(attributes[0]) == name) return attributes[1];
    }
    return {};
  }

  void open(const char* name, const char** attributes) {
    const std::string_view element = local(name);
    if (++depth_ > kDeepest) throw MalformedResults(kTooDeep);
    if (element == "html") throw MalformedResults("it is an HTML page");
    if (!type_.empty()) throw MalformedResults("a term has elements inside");
    if (!quoted_.empty() && !quoted_.back().place) {
      const auto place = std::ranges::find(kPartNames, element) - kPartNames.begin();
      if (place == std::ssize(kPartNames)) throw MalformedResults("a quoted triple has an unknown part");
      quoted_.back().place = place;
    } else if (!variable_.empty() && element == "triple") {
      quoted_.emplace_back();
    } else if (!variable_.empty()) {
      type_ = element;
      datatype_ = attribute(attributes, "datatype");
      language_ = attribute(attributes, "lang");
      text_.clear();
    } else if (element == "variable") {
      builder_.declare(attribute(attributes, "name"));
    } else if (element == "result") {
      builder_.add_row();
    } else if (element == "binding") {
      variable_ = attribute(attributes, "name");
    }
    has_results_ |= element == "results";
  }

  void close(const char* /*name*/) {
    --depth_;
    if (!type_.empty()) {
      take(builder_.value_of(type_, {.text = text_, .datatype = datatype_, .language = language_}));
      type_.clear();
    } else if (quoted_.empty()) {
      variable_.clear();
    } else if (!std::exchange(quoted_.back().place, std::nullopt)) {
      const Value triple = builder_.quoted(quoted_.back().parts);
      quoted_.pop_back();
      take(triple);
    }
  }

  void take(Value term) {
    if (quoted_.empty()) return builder_.bind(variable_, term);
    quoted_.back().parts[*quoted_.back().place] = term;
  }

  void add_text(const char* text, int size) {
    if (!type_.empty()) text_.append(text, size);
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): `guarded` calls members
  void refuse_doctype(const char* /*name*/, const char* /*system*/, const char* /*public_id*/,
                      int /*subset*/) {
    throw MalformedResults("it has a DOCTYPE, as a web page does");
  }

  Builder& builder_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{
      XML_ParserCreateNS(nullptr, kAfterNamespace), XML_ParserFree};
  std::exception_ptr failure_;
  std::size_t depth_ = 0;
  bool has_results_ = false;
  std::string variable_;        // while inside a binding
  std::string type_;            // while inside a term
  std::vector<Quoted> quoted_;  // those that are open
  std::string text_;
  std::string datatype_;
  std::string language_;
};

}  // namespace

Results read_results(const std::string& body, const ResultsOptions& options, model::TermTable& terms) {
  Builder builder(options, terms);
  const std::size_t start = body.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (start == std::string::npos) throw MalformedResults("it is empty");
  if (body[start] == '<') {
    XmlReader(builder).read(body);
  } else if (body[start] == '{') {
    read_json(body.starts_with('\xEF') ? body.substr(start) : body, builder);
  } else {
    throw MalformedResults("it is neither JSON nor XML");
  }
  return builder.finish();
}

}  // namespace semcep::kb::endpoint
