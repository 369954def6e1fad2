#include "rdf/xml_reader.h"

#include <algorithm>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include <fmt/core.h>
#include <libxml/parser.h>
#include <raptor2.h>

#include "model/diagnostic.h"
#include "model/iri.h"
#include "model/text.h"
#include "model/vocabulary.h"
#include "rdf/xml_screen.h"

namespace semcep::rdf {
namespace {

using model::TermType;
using model::TermView;

const unsigned char* bytes_of(const char* text) { return reinterpret_cast<const unsigned char*>(text); }
std::string_view text_of(const unsigned char* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

// Raptor's options do not keep libxml2 from local files, and libxml2 has one loader for the whole process.
// So ours refuses on the thread that reads, and leaves other users of the library as they were.
thread_local bool reading = false;

void refuse_external_entities() {
  static const xmlExternalEntityLoader earlier = xmlGetExternalEntityLoader();
  xmlSetExternalEntityLoader([](const char* address, const char* id, xmlParserCtxtPtr context) {
    return reading ? nullptr : earlier(address, id, context);
  });
}

// It is never freed, as that would shut libxml2 down for the whole process.
raptor_world* shared_world() {
  static raptor_world* const world = [] {
    raptor_world* const made = raptor_new_world();
    if (made == nullptr) throw std::bad_alloc();
    raptor_world_set_flag(made, RAPTOR_WORLD_FLAG_WWW_SKIP_INIT_FINISH, 1);
    raptor_world_set_flag(made, RAPTOR_WORLD_FLAG_URI_INTERNING, 0);
    if (raptor_world_open(made) != 0) throw std::bad_alloc();
    std::string prefix = "0";  // no rdf:nodeID starts with a digit
    raptor_world_set_generate_bnodeid_parameters(made, prefix.data(), 1);
    refuse_external_entities();
    return made;
  }();
  return world;
}

// Turns Raptor's callbacks into quads.
class XmlParser {
 public:
  XmlParser(const Document& document, const QuadSink& sink)
      : document_(document),
        sink_(sink),
        parser_(raptor_new_parser(shared_world(), "rdfxml"), raptor_free_parser) {
    if (parser_ == nullptr) throw std::bad_alloc();
    raptor_parser_set_option(parser_.get(), RAPTOR_OPTION_NO_NET, nullptr, 1);
    raptor_parser_set_option(parser_.get(), RAPTOR_OPTION_NO_FILE, nullptr, 1);
    raptor_parser_set_option(parser_.get(), RAPTOR_OPTION_LOAD_EXTERNAL_ENTITIES, nullptr, 0);
    raptor_parser_set_uri_filter(
        parser_.get(), [](void*, raptor_uri*) { return 1; }, nullptr);
    raptor_parser_set_statement_handler(parser_.get(), this, on_statement);
    raptor_world_set_log_handler(shared_world(), this, on_message);
    reading = true;
  }
  XmlParser(const XmlParser&) = delete;
  XmlParser& operator=(const XmlParser&) = delete;
  ~XmlParser() {
    reading = false;
    raptor_world_set_log_handler(shared_world(), nullptr, nullptr);
  }

  void start() {
    const std::unique_ptr<raptor_uri, decltype(&raptor_free_uri)> base(
        raptor_new_uri(shared_world(), bytes_of(document_.base.c_str())), raptor_free_uri);
    check(raptor_parser_parse_start(parser_.get(), base.get()));
  }

  void parse(std::string_view text, bool is_last) {
    check(raptor_parser_parse_chunk(parser_.get(), bytes_of(text.data()), text.size(), is_last ? 1 : 0));
  }

 private:
  void check(int status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status != 0) throw mistake("this is not valid RDF/XML");
  }

  // No exception may pass through Raptor. It also reads on after errors, so the first is kept here.
  static void guarded(void* handle, auto action) {
    XmlParser& parser = *static_cast<XmlParser*>(handle);
    try {
      if (!parser.failure_) action(parser);
    } catch (...) {
      parser.failure_ = std::current_exception();
    }
  }

  static void on_message(void* handle, raptor_log_message* message) {
    if (message->level < RAPTOR_LOG_LEVEL_ERROR) return;
    guarded(handle, [&](const XmlParser& parser) {
      throw parser.mistake(model::printable(model::trimmed(message->text), 200));
    });
  }

  static void on_statement(void* handle, raptor_statement* statement) {
    guarded(handle, [&](const XmlParser& parser) {
      parser.sink_({parser.term(*statement->subject), parser.term(*statement->predicate),
                    parser.term(*statement->object)});
    });
  }

  [[nodiscard]] TermView term(const raptor_term& found) const {
    if (found.type == RAPTOR_TERM_TYPE_URI) return {TermType::kIri, iri(found.value.uri)};
    if (found.type == RAPTOR_TERM_TYPE_BLANK) {
      return {TermType::kBlank, text_of(found.value.blank.string, found.value.blank.string_len)};
    }
    const raptor_term_literal_value& literal = found.value.literal;
    TermView view{TermType::kLiteral, text_of(literal.string, literal.string_len)};
    if (literal.datatype != nullptr) {
      view.datatype = iri(literal.datatype);
      if (view.datatype == model::xsd::kString) view.datatype = {};
    } else if (literal.language != nullptr) {
      view.language = language(text_of(literal.language, literal.language_len));
    }
    return view;
  }

  // Raptor checks neither IRIs nor language tags, and no other syntax could spell a bad one.
  [[nodiscard]] std::string_view iri(raptor_uri* found) const {
    std::size_t size = 0;
    const unsigned char* const bytes = raptor_uri_as_counted_string(found, &size);
    const std::string_view text = text_of(bytes, size);
    if (model::is_writable_iri(text)) return text;
    throw mistake(fmt::format("'{}' is not an IRI", model::printable(text)), "write a space as %20");
  }

  [[nodiscard]] std::string_view language(std::string_view tag) const {
    const auto is_letter = [](char c) { return model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z'; };
    const auto fits = [&](char c) { return is_letter(c) || model::is_digit(c) || c == '-'; };
    if (std::ranges::all_of(tag.substr(0, tag.find('-')), is_letter) && std::ranges::all_of(tag, fits) &&
        !tag.starts_with('-')) {
      return tag;
    }
    throw mistake(fmt::format("'{}' is not a language tag", model::printable(tag)));
  }

  [[nodiscard]] model::DataError mistake(std::string_view cause, const std::string& hint = {}) const {
    const int line = std::max(1, raptor_parser_get_locator(parser_.get())->line);
    return model::DataError(fmt::format("{}:{}: {}", document_.name, line, cause), hint);
  }

  const Document& document_;
  const QuadSink& sink_;
  std::unique_ptr<raptor_parser, decltype(&raptor_free_parser)> parser_;
  std::exception_ptr failure_;
};

}  // namespace

void read_rdf_xml(model::ByteReader& bytes, const Document& document, const QuadSink& sink) {
  constexpr std::size_t kPieceSize = std::size_t{1} << 16;
  static std::mutex world_mutex;
  const std::lock_guard lock(world_mutex);
  XmlScreen screen(document.name);
  XmlParser parser(document, sink);
  parser.start();
  std::vector<char> piece(kPieceSize);
  for (bool ended = false; !ended;) {
    const std::size_t size = bytes.read(piece.data(), piece.size());
    ended = size == 0;
    // Raptor takes an empty piece for the end.
    const std::string_view passed = screen.pass({piece.data(), size});
    if (!passed.empty() || ended) parser.parse(passed, ended);
  }
}

}  // namespace semcep::rdf
