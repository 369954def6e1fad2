#include "rdf/xml_screen.h"

#include <algorithm>
#include <utility>

#define XML_DTD  // Expat declares its limits on entities only then
#include <expat.h>
#include <fmt/core.h>

#include "model/diagnostic.h"
#include "model/text.h"
#include "rdf/limits.h"

namespace semcep::rdf {
namespace {

constexpr std::string_view kRdfNamespace = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
constexpr char kSeparator = '\n';  // between an element's namespace and its local name
constexpr const char* kEntityHint = "declare its text in the file itself; other files are never read";

bool starts_literal(const char** attributes) {
  for (; *attributes != nullptr; attributes += 2) {
    const std::string_view value = attributes[1];
    if (std::string_view(attributes[0]).ends_with("parseType"))
      return value != "Resource" && value != "Collection";
  }
  return false;
}

}  // namespace

XmlScreen::XmlScreen(std::string name)
    : name_(std::move(name)), parser_(XML_ParserCreateNS(nullptr, kSeparator)) {
  if (parser_ == nullptr) throw std::bad_alloc();
  XML_SetUserData(parser_, this);
  watch_entities();
  watch_elements();
}

XmlScreen::~XmlScreen() { XML_ParserFree(parser_); }

// No exception may pass through Expat.
void XmlScreen::guarded(void* handle, auto action) {
  XmlScreen& screen = *static_cast<XmlScreen*>(handle);
  try {
    if (!screen.failure_) action(screen);
  } catch (...) {
    screen.failure_ = std::current_exception();
    XML_StopParser(screen.parser_, XML_FALSE);
  }
}

// Expat itself opens nothing. It expands parameter entities, so that no declaration can hide in one.
void XmlScreen::watch_entities() {
  XML_SetParamEntityParsing(parser_, XML_PARAM_ENTITY_PARSING_ALWAYS);
  XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser_, kMaxGrowth);
  XML_SetEntityDeclHandler(parser_, [](void* handle, const char* name, int, const char* text, int,
                                       const char*, const char*, const char*, const char*) {
    if (text != nullptr) return;
    guarded(handle, [&](const XmlScreen& screen) {
      screen.fail(fmt::format("the entity '{}' is external", model::printable(name)), kEntityHint);
    });
  });
  XML_SetSkippedEntityHandler(parser_, [](void* handle, const char* name, int) {
    guarded(handle, [&](const XmlScreen& screen) {
      screen.fail(fmt::format("the entity '{}' is not declared", model::printable(name)), kEntityHint);
    });
  });
}

void XmlScreen::watch_elements() {
  XML_SetStartNamespaceDeclHandler(parser_, [](void* handle, const char*, const char* iri) {
    if (iri != nullptr && iri == kRdfNamespace) static_cast<XmlScreen*>(handle)->knows_rdf_ = true;
  });
  XML_SetStartElementHandler(parser_, [](void* handle, const char* element, const char** attributes) {
    guarded(handle, [&](XmlScreen& screen) { screen.open(element, attributes); });
  });
  XML_SetEndElementHandler(
      parser_, [](void* handle, const char*) { guarded(handle, [](XmlScreen& screen) { screen.close(); }); });
  XML_SetCharacterDataHandler(parser_, [](void* handle, const char* text, int size) {
    if (!model::trimmed(std::string_view(text, size)).empty())
      static_cast<XmlScreen*>(handle)->after_text_ = true;
  });
}

void XmlScreen::open(std::string_view element, const char** attributes) {
  if (depth_ == 0) check_root(element);
  if (++depth_ > kMaxDepth) fail(fmt::format("elements are nested more than {} deep", kMaxDepth));
  check_no_text();
  if (literal_depth_ == 0) since_tag_ = 0;
  if (literal_depth_ == 0 && starts_literal(attributes)) literal_depth_ = depth_;
  after_text_ = has_child_ = false;
}

void XmlScreen::close() {
  if (has_child_) check_no_text();
  if (literal_depth_ == depth_--) literal_depth_ = 0;
  if (literal_depth_ == 0) since_tag_ = 0;
  after_text_ = false;
  has_child_ = true;
}

void XmlScreen::check_no_text() const {
  if (after_text_ && literal_depth_ == 0)
    fail("text stands beside an element", "a value with markup needs rdf:parseType=\"Literal\"");
}

void XmlScreen::check_root(std::string_view element) const {
  const std::string_view local = element.substr(element.rfind(kSeparator) + 1);
  if (element.starts_with("http://www.w3.org/2002/07/owl#") && local == "Ontology") {
    fail("this is not RDF: it looks like OWL/XML", "save the ontology as RDF/XML or Turtle");
  }
  if (model::equal_ignoring_case(local, "html")) fail("this is not RDF: it looks like HTML");
  if (!knows_rdf_) {
    fail(fmt::format("this is not RDF: the XML root <{}> does not declare the RDF namespace",
                     model::printable(local)),
         fmt::format("RDF/XML starts with <rdf:RDF xmlns:rdf=\"{}\">", kRdfNamespace));
  }
}

void XmlScreen::check_lengths() const {
  // Expat scans an unfinished tag anew with each piece, and Raptor needs many bytes for each of a literal.
  constexpr std::size_t kLongestMarkup = std::size_t{4} << 20;
  if (held_.size() - passed_ > kLongestMarkup || (literal_depth_ != 0 && since_tag_ > kLongestMarkup))
    fail(fmt::format("a tag, a comment or an XML literal is longer than {} MiB", kLongestMarkup >> 20));
  if (since_tag_ > kLongestTriple) fail(fmt::format("a triple is longer than {} MiB", kLongestTriple >> 20));
}

std::string_view XmlScreen::pass(std::string_view piece) {
  check_lengths();
  since_tag_ += piece.size();
  held_.erase(0, passed_).append(piece);
  held_from_ += static_cast<std::int64_t>(passed_);
  if (XML_Parse(parser_, piece.data(), static_cast<int>(piece.size()), piece.empty() ? 1 : 0) !=
      XML_STATUS_OK) {
    if (failure_) std::rethrow_exception(failure_);
    switch (const XML_Error error = XML_GetErrorCode(parser_)) {
      case XML_ERROR_AMPLIFICATION_LIMIT_BREACH:
        fail(fmt::format("entities make the document more than {} times as large", kMaxGrowth));
      case XML_ERROR_UNKNOWN_ENCODING: fail("unknown encoding", "convert the file to UTF-8");
      case XML_ERROR_NO_ELEMENTS: fail("the XML ends too early");
      default: fail(fmt::format("bad XML: {}", XML_ErrorString(error)));
    }
  }
  // libxml2 needs more than a byte order mark in its first piece.
  if (!knows_rdf_) return {};
  // Expat may put off the end of a piece.
  passed_ =
      piece.empty() ? held_.size() : std::max<std::int64_t>(0, XML_GetCurrentByteIndex(parser_) - held_from_);
  return std::string_view(held_).substr(0, passed_);
}

void XmlScreen::fail(std::string_view cause, const std::string& hint) const {
  throw model::DataError(fmt::format("{}:{}:{}: {}", name_, XML_GetCurrentLineNumber(parser_),
                                     XML_GetCurrentColumnNumber(parser_) + 1, cause),
                         hint);
}

}  // namespace semcep::rdf
