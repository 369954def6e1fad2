#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

struct XML_ParserStruct;

namespace semcep::rdf {

// Reads XML with Expat ahead of Raptor, to refuse what Raptor would mishandle: it reads an external entity
// as empty text, lets entities grow without a limit, drops stray text, and takes most XML for RDF.
class XmlScreen {
 public:
  static constexpr int kMaxDepth = 1000;
  // Beyond the first 8 MiB, entities may make a document this many times as large.
  static constexpr int kMaxGrowth = 100;

  explicit XmlScreen(std::string name);
  XmlScreen(const XmlScreen&) = delete;
  XmlScreen& operator=(const XmlScreen&) = delete;
  ~XmlScreen();

  // Takes the next piece, which is empty at the end. Returns the bytes that have now passed, valid until the
  // next call, or throws a model::DataError that names the place.
  std::string_view pass(std::string_view piece);

 private:
  static void guarded(void* handle, auto action);
  void watch_entities();
  void watch_elements();
  void open(std::string_view element, const char** attributes);
  void close();
  void check_lengths() const;
  void check_no_text() const;
  void check_root(std::string_view element) const;
  [[noreturn]] void fail(std::string_view cause, const std::string& hint = {}) const;

  std::string name_;
  XML_ParserStruct* parser_;
  std::exception_ptr failure_;
  std::string held_;
  std::int64_t held_from_ = 0;  // its offset in the document
  std::size_t passed_ = 0;      // of `held_`, by the last call
  std::size_t since_tag_ = 0;   // in whole pieces; the tags of an XML literal are part of its text
  int depth_ = 0;
  int literal_depth_ = 0;  // of the open element that holds an XML literal
  bool has_child_ = false;
  bool after_text_ = false;
  bool knows_rdf_ = false;  // the RDF namespace has been declared
};

}  // namespace semcep::rdf
