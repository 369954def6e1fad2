#include "rdf/plain_statement.h"

#include <array>
#include <string>
#include <utility>

#include "model/iri.h"
#include "model/quoted_triple.h"
#include "model/text.h"
#include "model/vocabulary.h"

namespace semcep::rdf {
namespace {

using model::TermType;
using model::TermView;

class ByteSet {
 public:
  constexpr explicit ByteSet(auto includes) {
    for (int byte = 0; byte < 0x7F; ++byte) members_[byte] = includes(static_cast<char>(byte));
  }
  constexpr bool operator()(char c) const { return members_[static_cast<unsigned char>(c)]; }

 private:
  std::array<bool, 256> members_{};
};

constexpr bool is_one_of(char c, std::string_view bytes) { return bytes.find(c) != std::string_view::npos; }

constexpr ByteSet kLetter([](char c) { return model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z'; });
constexpr ByteSet kDigit(model::is_digit);
constexpr ByteSet kLetterOrDigit([](char c) { return kLetter(c) || kDigit(c); });
constexpr ByteSet kInName([](char c) { return kLetterOrDigit(c) || is_one_of(c, "_-"); });
constexpr ByteSet kInIri([](char c) { return c > ' ' && !is_one_of(c, "<>\"{}|^`\\"); });
constexpr ByteSet kInString([](char c) { return c >= ' ' && !is_one_of(c, "\"\\"); });
constexpr ByteSet kSpaceInLine([](char c) { return is_one_of(c, " \t"); });
constexpr ByteSet kSpace([](char c) { return is_one_of(c, " \t\r\n"); });
constexpr ByteSet kAfterWord([](char c) { return kSpace(c) || is_one_of(c, ",;]{}>|"); });

// Each function that returns a bool reads what it is named after, and the space behind it, or declines.
class PlainParser {
 public:
  PlainParser(std::string_view text, Syntax syntax, const Prefixes& prefixes,
              std::pmr::memory_resource& memory, std::vector<Quad>& quads)
      : at_(text.data()),
        end_(text.data() + text.size()),
        is_trig_(syntax == Syntax::kTrig),
        prefixes_(prefixes),
        memory_(memory),
        quads_(quads) {}

  // The end of the statement, or null.
  const char* run() { return (is_trig_ ? trig_statement() : quad_line()) ? at_ + 1 : nullptr; }

 private:
  static constexpr int kMaxDepth = 32;

  [[nodiscard]] char peek(std::ptrdiff_t ahead = 0) const { return end_ - at_ > ahead ? at_[ahead] : '\0'; }
  [[nodiscard]] std::string_view since(const char* start) const { return {start, at_}; }

  // True if there was any.
  bool skip(const ByteSet& bytes) {
    const char* at = at_;
    while (at != end_ && bytes(*at)) ++at;
    return std::exchange(at_, at) != at;
  }
  bool pass(char expected) {
    if (peek() != expected) return false;
    ++at_;
    return true;
  }
  bool space() {
    skip(is_trig_ ? kSpace : kSpaceInLine);
    return true;
  }
  bool symbol(char expected) { return pass(expected) && space(); }
  bool end_of_word() { return (kAfterWord(peek()) || (peek() == '.' && kAfterWord(peek(1)))) && space(); }
  bool keyword(std::string_view word) {
    const auto length = std::ssize(word);
    if (!std::string_view(at_, end_).starts_with(word) || !kAfterWord(peek(length))) return false;
    at_ += length;
    return space();
  }

  // These two stop at the statement's last byte.
  bool quad_line() {
    Quad& quad = quads_.emplace_back();
    return quotable(quad.subject, 0) && iri(quad.predicate.text) && value(quad.object, 0) &&
           (peek() == '.' || resource(quad.graph.emplace())) && peek() == '.' && is_one_of(peek(1), "\r\n");
  }

  bool trig_statement() {
    const bool announces_graph = keyword("GRAPH");
    TermView first;
    if (!quotable(first, 0)) return false;
    if (!symbol('{')) return !announces_graph && properties(first, 0) && peek() == '.' && kSpace(peek(1));
    if (first.type == TermType::kTriple) return false;
    graph_ = first;
    while (peek() != '}') {
      const bool has_brackets = peek() == '[';
      TermView subject = has_brackets ? new_blank() : TermView();
      if (!(has_brackets ? bracketed(subject, 0) : quotable(subject, 0))) return false;
      if (!properties(subject, 0) || (!symbol('.') && peek() != '}')) return false;
    }
    return true;
  }

  bool properties(const TermView& subject, int depth) {
    do {
      TermView predicate{TermType::kIri, model::iri::kType};
      if (!keyword("a") && !iri(predicate.text)) return false;
      do {
        const std::size_t asserted = quads_.size();
        if (!object(subject, predicate, depth) || (peek() == '{' && !annotation(asserted, depth)))
          return false;
      } while (symbol(','));
    } while (symbol(';') && !is_one_of(peek(), ".]}|"));
    return true;
  }

  bool object(const TermView& subject, const TermView& predicate, int depth) {
    TermView& term = quads_.emplace_back(Quad{subject, predicate, {}, graph_}).object;
    return peek() == '[' ? bracketed(term = new_blank(), depth) : value(term, depth);
  }

  // An object that is not in square brackets.
  bool value(TermView& term, int depth) {
    const char first = peek();
    if (first == '"') return string(term);
    if (!is_trig_) return quotable(term, depth);
    if (kDigit(first) || first == '-' || first == '+') return number(term);
    for (const std::string_view truth : {"true", "false"}) {
      if (first != truth.front() || !keyword(truth)) continue;
      term = {TermType::kLiteral, truth, model::xsd::kBoolean};
      return true;
    }
    return quotable(term, depth);
  }

  bool quotable(TermView& term, int depth) {
    return peek(1) == '<' && peek() == '<' ? quoted_triple(term, depth) : resource(term);
  }

  [[gnu::noinline]] bool quoted_triple(TermView& term, int depth) {
    Quad parts{.predicate = {TermType::kIri, model::iri::kType}};
    return depth < kMaxDepth && pass('<') && symbol('<') && quotable(parts.subject, depth + 1) &&
           ((is_trig_ && keyword("a")) || iri(parts.predicate.text)) && value(parts.object, depth + 1) &&
           pass('>') && symbol('>') && quote(parts, term);
  }

  [[gnu::noinline]] bool annotation(std::size_t asserted, int depth) {
    TermView subject;
    return depth < kMaxDepth && pass('{') && symbol('|') && quote(quads_[asserted], subject) &&
           properties(subject, depth + 1) && pass('|') && symbol('}');
  }

  bool quote(const Quad& parts, TermView& term) {
    term = {TermType::kTriple,
            joined_in(memory_, model::quoted_text(parts.subject, parts.predicate, parts.object))};
    return model::count_quoted(term) <= model::kMaxQuotedTriples;
  }

  TermView new_blank() { return {TermType::kBlank, joined_in(memory_, "-", std::to_string(++blanks_))}; }

  // `node` is a copy, since the quads move as they grow.
  bool bracketed(TermView node, int depth) {
    return depth < kMaxDepth && symbol('[') && (peek() == ']' || properties(node, depth + 1)) && symbol(']');
  }

  bool resource(TermView& term) {
    if (!pass('_')) return iri(term.text);
    if (!pass(':') || peek() == '-') return false;
    const char* const start = at_;
    if (!skip(kInName)) return false;
    term = {TermType::kBlank, since(start)};
    return end_of_word();
  }

  bool iri(std::string_view& text) {
    if (!pass('<')) return is_trig_ && prefixed_name(text);
    const char* const start = at_;
    skip(kInIri);
    text = since(start);
    return symbol('>') && model::has_scheme(text);
  }

  bool prefixed_name(std::string_view& text) {
    const char* start = at_;
    skip(kInName);
    const auto prefix = prefixes_.find(since(start));
    if (prefix == prefixes_.end() || !pass(':') || peek() == '-') return false;
    start = at_;
    while (skip(kInName) && (peek() == '.' || peek() == ':') && kInName(peek(1))) ++at_;
    text = joined_in(memory_, prefix->second, since(start));
    return end_of_word();
  }

  bool string(TermView& term) {
    const char* start = ++at_;
    skip(kInString);
    term = {TermType::kLiteral, since(start)};
    if (!pass('"')) return false;
    if (pass('^')) {
      if (!pass('^') || !iri(term.datatype)) return false;
      if (term.datatype == model::xsd::kString) term.datatype = {};
      return true;
    }
    if (!pass('@')) return space();
    start = at_;
    if (!skip(kLetter)) return false;
    while (pass('-')) {
      if (!skip(kLetterOrDigit)) return false;
    }
    term.language = since(start);
    return end_of_word();
  }

  bool signed_digits() {
    if (!pass('-')) pass('+');
    return skip(kDigit);
  }

  bool number(TermView& term) {
    const char* const start = at_;
    std::string_view datatype = model::xsd::kInteger;
    if (!signed_digits()) return false;
    if (kDigit(peek(1)) && pass('.') && skip(kDigit)) datatype = model::xsd::kDecimal;
    if (pass('e') || pass('E')) {
      if (!signed_digits()) return false;
      datatype = model::xsd::kDouble;
    }
    term = {TermType::kLiteral, since(start), datatype};
    return end_of_word();
  }

  const char* at_;
  const char* end_;
  bool is_trig_;
  const Prefixes& prefixes_;
  std::pmr::memory_resource& memory_;
  std::vector<Quad>& quads_;
  std::optional<TermView> graph_;
  int blanks_ = 0;
};

}  // namespace

std::size_t read_plain_statement(std::string_view text, Syntax syntax, const Prefixes& prefixes,
                                 std::pmr::memory_resource& memory, std::vector<Quad>& quads) {
  const char* const end = PlainParser(text, syntax, prefixes, memory, quads).run();
  return end == nullptr ? 0 : end - text.data();
}

}  // namespace semcep::rdf
