#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/byte_reader.h"

namespace semcep::rdf {

// Passes a document on unchanged, and tells from its first bytes what it is.
class Head final : public model::ByteReader {
 public:
  explicit Head(model::ByteReader& bytes) : bytes_(bytes) {}

  // Before the first `read`. It waits for no more bytes than the answer needs.
  bool is_xml();
  // What it seems to be instead, such as "JSON". Only a guess, for a document that has failed as RDF.
  [[nodiscard]] std::optional<std::string_view> foreign_format() const;

  std::size_t read(char* out, std::size_t size) override;
  [[nodiscard]] bool ready() const override { return passed_ < head_.size() || bytes_.ready(); }
  [[nodiscard]] std::uint64_t consumed() const override { return bytes_.consumed(); }
  [[nodiscard]] std::optional<std::uint64_t> total() const override { return bytes_.total(); }

 private:
  bool extend();
  [[nodiscard]] std::string_view content() const;

  model::ByteReader& bytes_;
  std::string head_;
  std::size_t passed_ = 0;
};

}  // namespace semcep::rdf
