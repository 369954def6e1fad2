#pragma once

#include <string>
#include <vector>

#include "connectors/output/value_text.h"
#include "model/result.h"
#include "model/term_table.h"
#include "model/text_buffer.h"

namespace semcep::connectors {

// Spells matches as JSON objects. It borrows the terms and the buffer.
class JsonRows {
 public:
  JsonRows(const std::vector<model::ResultSchema>& schemas, const model::TermTable& terms,
           model::TextBuffer& out);

  // Without a line break.
  void write(std::size_t schema, const model::ResultRow& row);

 private:
  // Text that is the same in every row. It is copied in blocks, which may reach past its end.
  class Fixed {
   public:
    explicit Fixed(std::string text);

    [[nodiscard]] std::size_t room() const { return padded_.size(); }
    char* write(char* out) const;

   private:
    static constexpr std::size_t kBlock = 32;

    std::size_t size_;
    std::string padded_;
  };
  struct Column {
    model::ResultColumn::Shape shape;
    Fixed key;
    std::vector<Fixed> field_keys;
  };
  struct Template {
    Fixed opening;
    bool has_start = true;
    std::vector<Column> columns;
  };

  void put_member(const Fixed& key, model::Value value);
  void put_structure(const Column& column, const model::Value*& cell);
  void put_object(const Column& column, const model::Value*& cell);
  void put_value(model::Value value);
  void put_string(std::string_view text);

  const model::TermTable& terms_;
  model::TextBuffer& out_;
  std::vector<Template> templates_;
  Fixed before_start_{R"(","start":")"};
  TimeWriter times_;
  TimeWriter starts_;
  TimeWriter others_;
};

}  // namespace semcep::connectors
