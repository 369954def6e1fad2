#include "rdf/serd_parser.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <exception>
#include <memory>
#include <utility>

#include <fmt/core.h>
#include <serd/serd.h>

#include "model/iri.h"
#include "model/lexical.h"
#include "model/quoted_triple.h"
#include "model/text.h"
#include "model/vocabulary.h"
#include "rdf/annotations.h"
#include "rdf/feed.h"
#include "rdf/plain_statement.h"
#include "rdf/stand_in.h"
#include "rdf/text_reader.h"

namespace semcep::rdf {
namespace {

using model::TermType;
using model::TermView;

std::string_view text_of(const SerdNode& node) {
  return {reinterpret_cast<const char*>(node.buf), node.n_bytes};
}
bool is_present(const SerdNode* node) { return node != nullptr && node->buf != nullptr; }

// Serd checks only the length of a sequence, and so passes overlong forms and surrogates.
bool is_unicode(std::string_view text) {
  constexpr std::array<char32_t, 4> kSmallest{0, 0x80, 0x800, 0x10000};
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) continue;
    const int followers = std::countl_one(lead) - 1;
    if (followers < 1 || followers > 3 || at + followers > text.size()) return false;
    char32_t code = lead & (0x3F >> followers);
    for (int count = 0; count < followers; ++count, ++at) {
      if ((text[at] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[at] & 0x3F);
    }
    if (code < kSmallest[followers] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return false;
  }
  return true;
}

std::string hint_for(const Document& document) {
  if (document.syntax == Syntax::kNTriples || document.syntax == Syntax::kNQuads) {
    return "this syntax has one whole statement on each line; if the file is Turtle, name it .ttl";
  }
  return document.syntax == Syntax::kByContent ? kReadableSyntaxes : "";
}

// Serd quotes as `this', ends with a line break, and prints the end of the input as the byte 0xFF.
std::string tidied(std::string message) {
  if (message.find("%FFFFFFFF") != std::string::npos) return "end of file in an IRI";
  std::ranges::replace(message, '`', '\'');
  const std::size_t end = message.find("'\xFF'");
  if (end != std::string::npos) message.replace(end, 3, "the end of the file");
  std::ranges::replace_if(
      message, [](char c) { return (c & 0x80) != 0; }, '?');
  return model::printable(model::trimmed(message));
}

// Serd's N-Triples mode lets some of Turtle through; its N-Quads mode is stricter.
SerdSyntax serd_syntax(Syntax syntax) {
  if (syntax == Syntax::kTurtle) return SERD_TURTLE;
  return syntax == Syntax::kNTriples || syntax == Syntax::kNQuads ? SERD_NQUADS : SERD_TRIG;
}

enum class Shortcuts : std::uint8_t { kNone, kPlainStatements };

// Turns Serd's callbacks into quads. Plain statements take a shortcut past it.
class Parser {
 public:
  Parser(model::ByteReader& bytes, const Document& document, Declarations& declarations, const QuadSink& sink)
      : feed_(bytes, document), document_(document), sink_(sink), declared_(declarations) {}

  void run(Shortcuts shortcuts) {
    for (std::string_view text; !(text = feed_.upcoming()).empty(); earlier_blanks_ = blanks_) {
      if (shortcuts == Shortcuts::kNone || !read_plain(text)) read_part();
    }
  }

 private:
  bool read_plain(std::string_view text) {
    memory_.release();
    plain_.clear();
    const bool is_line_based = serd_syntax(document_.syntax) == SERD_NQUADS;
    const std::size_t size = read_plain_statement(text, is_line_based ? Syntax::kNQuads : Syntax::kTrig,
                                                  declared_.prefixes, memory_, plain_);
    if (size == 0 || plain_.empty() || (plain_.front().graph && !allows_graphs())) return false;
    feed_.pass_over(size);
    for (Quad& quad : plain_) {
      if (!is_line_based) {
        relabel(quad.subject, scratch_[0]);
        relabel(quad.object, scratch_[2]);
        if (quad.graph) relabel(*quad.graph, scratch_[3]);
      }
      sink_(quad);
    }
    return true;
  }

  // Gives a blank node of a plain statement the label that it would get from Serd and Feed.
  void relabel(TermView& term, std::string& scratch) {
    if (term.type == TermType::kTriple) return relabel_parts(term, scratch);
    if (term.type != TermType::kBlank) return;
    if (term.text.front() == '-') {
      term.text = generated_label(term.text.substr(1), scratch);
    } else if (model::to_lower(term.text.front()) == 'b') {
      term.text = scratch.assign("b").append(term.text);
    }
  }

  void relabel_parts(TermView& triple, std::string& scratch) {
    const auto label_for = [this](std::string_view label) {
      TermView part{TermType::kBlank, label};
      std::string text;
      relabel(part, text);
      return std::string(part.text);
    };
    triple = model::relabelled(triple, label_for, scratch);
  }

  // Nodes without a label are numbered anew in each part and plain statement.
  std::string_view generated_label(std::string_view digits, std::string& scratch) {
    const std::int64_t number = earlier_blanks_ + model::parse_integer(digits).value_or(0);
    blanks_ = std::max(blanks_, number);
    return scratch.assign("b").append(std::to_string(number));
  }

  [[nodiscard]] bool allows_graphs() const {
    return document_.syntax != Syntax::kNTriples && document_.syntax != Syntax::kTurtle;
  }

  void read_part() {
    feed_.start_part();
    annotations_.start_part();
    read_with_serd();
  }

  // From inside the reader that has come to the `<<`.
  void read_quoted() {
    if (quoted_.size() == model::kMaxQuotedTriples) refuse_size();
    quoted_.emplace_back();
    read_with_serd();
    if (quoted_.back().empty()) refuse_quoted();
    feed_.replace_quoted(stand_in_for(quoted_.back()));
    quoted_.pop_back();
  }

  [[noreturn]] void refuse_quoted() const {
    throw feed_.mistake("expected one triple between '<<' and '>>'", kQuotedTripleHint);
  }

  [[noreturn]] void refuse_size() const {
    throw feed_.mistake(
        fmt::format("a term consists of more than {} quoted triples", model::kMaxQuotedTriples));
  }

  [[nodiscard]] std::string quote(const Quad& quad, const TermView& object) const {
    if (model::count_quoted(quad.subject) + model::count_quoted(object) >= model::kMaxQuotedTriples)
      refuse_size();
    return model::quoted_text(quad.subject, quad.predicate, object);
  }

  [[nodiscard]] std::string hint() const { return quoted_.empty() ? hint_for(document_) : kQuotedTripleHint; }

  void read_with_serd() {
    const std::unique_ptr<SerdReader, decltype(&serd_reader_free)> reader(
        serd_reader_new(serd_syntax(document_.syntax), this, nullptr, on_base, on_prefix, on_statement,
                        on_end_of_brackets),
        serd_reader_free);
    serd_reader_set_strict(reader.get(), true);
    serd_reader_set_error_sink(reader.get(), on_error, this);
    const SerdStatus status = serd_reader_read_source(
        reader.get(), on_read, [](void*) { return 0; }, this, nullptr, 1);
    if (failure_) std::rethrow_exception(failure_);
    if (status == SERD_SUCCESS) return;
    if (!quoted_.empty()) refuse_quoted();
    throw feed_.mistake("expected an RDF statement", hint());
  }

  // No exception may pass through Serd. It also reads on after some errors, so the first is kept here.
  static SerdStatus guarded(void* handle, auto action) {
    Parser& parser = *static_cast<Parser*>(handle);
    try {
      if (!parser.failure_) action(parser);
    } catch (...) {
      parser.failure_ = std::current_exception();
    }
    return parser.failure_ ? SERD_ERR_UNKNOWN : SERD_SUCCESS;
  }

  static std::size_t on_read(void* out, std::size_t /*size*/, std::size_t /*count*/, void* handle) {
    Feed& feed = static_cast<Parser*>(handle)->feed_;
    if (!feed.has_byte()) return fetch(*static_cast<char*>(out), handle);
    *static_cast<char*>(out) = feed.take();
    return 1;
  }

  [[gnu::noinline]] static std::size_t fetch(char& byte, void* handle) {
    bool has_byte = false;
    guarded(handle, [&](Parser& parser) {
      Feed::Fetched fetched = parser.feed_.fetch(byte);
      if (fetched == Feed::Fetched::kQuoted) {
        parser.read_quoted();
        fetched = parser.feed_.fetch(byte);
      }
      parser.opens_annotation_ |= fetched == Feed::Fetched::kAnnotation;
      has_byte = fetched != Feed::Fetched::kEnd;
    });
    return has_byte ? 1 : 0;
  }

  static SerdStatus on_error(void* handle, const SerdError* error) {
    return guarded(handle, [&](Parser& parser) {
      if (parser.feed_.is_closing_quoted()) parser.refuse_quoted();
      std::array<char, 200> cause{};
      std::vsnprintf(cause.data(), cause.size(), error->fmt, *error->args);
      std::string message = tidied(cause.data());
      // Serd ends the node in brackets before it misses the bracket.
      constexpr std::string_view kMissed = "expected ']'";
      if (message.starts_with(kMissed) && parser.quoted_.empty() && parser.feed_.may_annotate() &&
          !parser.annotations_.last_object())
        message.replace(0, kMissed.size(), "expected '|}'");
      throw parser.feed_.mistake(message, parser.hint());
    });
  }

  static SerdStatus on_base(void* handle, const SerdNode* iri) {
    return guarded(handle, [&](Parser& parser) {
      if (!parser.quoted_.empty()) parser.refuse_quoted();
      parser.declared_.base = parser.iri(*iri, parser.scratch_[0]);
    });
  }

  static SerdStatus on_prefix(void* handle, const SerdNode* name, const SerdNode* iri) {
    return guarded(handle, [&](Parser& parser) {
      if (!parser.quoted_.empty()) parser.refuse_quoted();
      parser.declared_.prefixes[std::string(text_of(*name))] = parser.iri(*iri, parser.scratch_[0]);
    });
  }

  static SerdStatus on_statement(void* handle, SerdStatementFlags flags, const SerdNode* graph,
                                 const SerdNode* subject, const SerdNode* predicate, const SerdNode* object,
                                 const SerdNode* datatype, const SerdNode* language) {
    return guarded(handle, [&](Parser& parser) {
      parser.check_syntax_allows(flags, graph);
      auto& scratch = parser.scratch_;
      Quad quad{parser.quotable(*subject, scratch[0]), parser.resource(*predicate, scratch[1]),
                object->type == SERD_LITERAL ? parser.literal(*object, datatype, language, scratch[2])
                                             : parser.quotable(*object, scratch[2])};
      if (is_present(graph)) quad.graph = parser.resource(*graph, scratch[3]);
      parser.quoted_.empty() ? parser.take_asserted(quad, flags) : parser.take_quoted(quad, flags);
    });
  }

  static SerdStatus on_end_of_brackets(void* handle, const SerdNode* node) {
    return guarded(handle, [&](Parser& parser) {
      if (parser.feed_.may_annotate())
        parser.annotations_.end_brackets(parser.resource(*node, parser.scratch_[0]).text);
    });
  }

  void take_asserted(Quad& quad, SerdStatementFlags flags) {
    feed_.end_triple();
    if (annotations_.is_open()) quad.subject = annotations_.resolved(quad.subject);
    if (std::exchange(opens_annotation_, false)) return open_annotation(quad, flags);
    if (feed_.may_annotate()) annotations_.follow(quad, (flags & SERD_LIST_O_BEGIN) != 0);
    sink_(quad);
  }

  void open_annotation(const Quad& quad, SerdStatementFlags flags) {
    const std::optional<TermView> object = annotations_.last_object();
    if (!object) throw feed_.mistake("a triple has one annotation at most", "join them with ';'", "{|");
    if ((flags & SERD_ANON_O_BEGIN) == 0) throw feed_.mistake("an annotation cannot be empty", {}, "{|");
    annotations_.open(quad.object.text, quote(quad, *object));
  }

  void take_quoted(const Quad& quad, SerdStatementFlags flags) {
    if (!quoted_.back().empty() || quad.graph || (flags & ~(SERD_EMPTY_S | SERD_EMPTY_O)) != 0)
      refuse_quoted();
    quoted_.back() = quote(quad, quad.object);
  }

  void check_syntax_allows(SerdStatementFlags flags, const SerdNode* graph) const {
    if (flags != 0 && serd_syntax(document_.syntax) == SERD_NQUADS) {
      throw feed_.mistake("this syntax has no brackets", hint_for(document_));
    }
    if (is_present(graph) && !allows_graphs()) {
      throw feed_.mistake("this syntax has no named graphs",
                          "name a TriG file .trig, and an N-Quads file .nq");
    }
  }

  [[nodiscard]] std::string_view checked_text(const SerdNode& node) const {
    if (node.n_chars != node.n_bytes && !is_unicode(text_of(node))) {
      throw feed_.mistake("invalid UTF-8, or an escape that is no Unicode character");
    }
    return text_of(node);
  }

  std::string_view iri(const SerdNode& node, std::string& scratch) const {
    const std::string_view text = checked_text(node);
    if (node.type == SERD_CURIE) return expand(text, scratch);
    if (is_stand_in(text))
      throw feed_.mistake("a quoted triple can only be a subject or an object", {}, "<<");
    return model::has_scheme(text) ? text : scratch = model::resolve_iri(declared_.base, text);
  }

  std::string_view expand(std::string_view name, std::string& scratch) const {
    const std::size_t colon = name.find(':');
    if (colon == std::string_view::npos) {
      throw feed_.mistake(fmt::format("'{}' is neither an IRI nor a prefixed name", model::printable(name)),
                          hint_for(document_), name);
    }
    const auto known = declared_.prefixes.find(name.substr(0, colon));
    if (known == declared_.prefixes.end()) {
      const std::string prefix = model::printable(name.substr(0, colon + 1));
      throw feed_.mistake(fmt::format("the prefix '{}' is not declared", prefix),
                          fmt::format("Turtle and TriG declare it with PREFIX {} <...>", prefix), name);
    }
    return scratch.assign(known->second).append(name.substr(colon + 1));
  }

  TermView resource(const SerdNode& node, std::string& scratch) {
    if (node.type != SERD_BLANK) return {TermType::kIri, iri(node, scratch)};
    const TermView term{TermType::kBlank, checked_text(node)};
    if (serd_syntax(document_.syntax) == SERD_NQUADS || !has_generated_label(term)) return term;
    // The reader of a quoted triple numbers its own, each of which comes once.
    if (!quoted_.empty()) return {TermType::kBlank, scratch = fmt::format("b{}q", ++quoted_blanks_)};
    return {TermType::kBlank, generated_label(term.text.substr(1), scratch)};
  }

  TermView quotable(const SerdNode& node, std::string& scratch) {
    if (node.type != SERD_URI || !is_stand_in(text_of(node))) return resource(node, scratch);
    return {TermType::kTriple, quoted_text_of(text_of(node), scratch)};
  }

  TermView literal(const SerdNode& node, const SerdNode* datatype, const SerdNode* language,
                   std::string& scratch) const {
    TermView term{TermType::kLiteral, checked_text(node)};
    if (is_present(language)) {
      term.language = text_of(*language);
    } else if (is_present(datatype)) {
      term.datatype = iri(*datatype, scratch);
      if (term.datatype == model::xsd::kString) term.datatype = {};
    } else if (feed_.last_consumed() == '.' && serd_syntax(document_.syntax) != SERD_NQUADS) {
      // In `:s :p 1.` Serd forgets the datatype. After a real string it would stand at the quote.
      term.datatype = model::xsd::kInteger;
    }
    return term;
  }

  Feed feed_;
  const Document& document_;
  const QuadSink& sink_;
  Declarations& declared_;
  std::array<std::string, 4> scratch_;
  std::exception_ptr failure_;
  std::int64_t blanks_ = 0;          // generated so far
  std::int64_t earlier_blanks_ = 0;  // before the statement or part at hand
  std::int64_t quoted_blanks_ = 0;
  std::vector<std::string> quoted_;  // for each open `<<`, its text once that is known
  Annotations annotations_;
  bool opens_annotation_ = false;  // the next statement
  std::vector<Quad> plain_;
  std::array<char, 8192> first_memory_{};
  std::pmr::monotonic_buffer_resource memory_{first_memory_.data(), first_memory_.size()};
};

}  // namespace

bool has_generated_label(const model::TermView& term) {
  return term.type == model::TermType::kBlank && term.text.size() > 1 && term.text[0] == 'b' &&
         model::is_digit(term.text[1]);
}

void parse_with_serd(model::ByteReader& bytes, const Document& document, ParseState& state,
                     const QuadSink& sink) {
  Parser(bytes, document, state, [&](const Quad& quad) {
    state.has_quads = true;
    sink(quad);
  }).run(Shortcuts::kPlainStatements);
}

void read_piece(std::string_view text, Syntax syntax, Declarations& declarations, const QuadSink& sink) {
  TextReader bytes(text);
  Parser(bytes, {.syntax = syntax}, declarations, sink).run(Shortcuts::kNone);
}

}  // namespace semcep::rdf
