#pragma once

#include <string_view>

#include "model/byte_reader.h"

namespace semcep::rdf {

class TextReader final : public model::ByteReader {
 public:
  explicit TextReader(std::string_view text) : rest_(text) {}

  std::size_t read(char* out, std::size_t size) override {
    ran_out_ = rest_.empty();
    const std::size_t count = rest_.copy(out, size);
    rest_.remove_prefix(count);
    return count;
  }
  [[nodiscard]] bool ready() const override { return true; }
  [[nodiscard]] std::uint64_t consumed() const override { return 0; }
  [[nodiscard]] std::optional<std::uint64_t> total() const override { return std::nullopt; }
  // Whether a read has found nothing left.
  [[nodiscard]] bool ran_out() const { return ran_out_; }

 private:
  std::string_view rest_;
  bool ran_out_ = false;
};

}  // namespace semcep::rdf
