#include <algorithm>

#include "connectors/output/flat_row.h"
#include "connectors/output/sinks.h"
#include "model/inert_text.h"

namespace semcep::connectors {
namespace {

// For a text that needs no quotes.
bool may_be_formula(std::string_view text) {
  return !text.empty() &&
         (text.front() == '=' || text.front() == '+' || text.front() == '-' || text.front() == '@');
}

// Some spreadsheets separate at semicolons and tabs too.
bool needs_quotes(std::string_view text) {
  const auto is_special = [](char c) {
    return c == ',' || c == '"' || c == ';' || static_cast<unsigned char>(c) < ' ';
  };
  return text.starts_with(' ') || text.ends_with(' ') || std::ranges::any_of(text, is_special);
}

// One header serves all statements: it has each of their columns once.
class CsvSink final : public FileSink {
 public:
  CsvSink(Schemas schemas, std::unique_ptr<OutputFile> file, const model::TermTable& terms)
      : FileSink(std::move(file), terms), schemas_(std::move(schemas)), flattener_(terms) {
    std::vector<std::string> header = flat_names({});
    for (const model::ResultSchema& schema : schemas_) {
      auto& places = places_.emplace_back();
      for (std::string& name : flat_names(schema)) {
        places.push_back(std::ranges::find(header, name) - header.begin());
        if (places.back() == header.size()) header.push_back(std::move(name));
      }
    }
    for (const std::string& name : header) {
      if (&name != header.data()) file_->put(',');
      put_cell({name});
      layout_ += "," + name;
    }
    file_->end_line();
    line_.resize(header.size());
  }

  void write(std::size_t schema, const model::ResultRow& row) override {
    std::ranges::fill(line_, nullptr);
    const auto cells = flattener_.flatten(schemas_[schema], row);
    for (std::size_t i = 0; i < cells.size(); ++i) line_[places_[schema][i]] = &cells[i];
    for (std::size_t column = 0; column < line_.size(); ++column) {
      if (column != 0) file_->put(',');
      if (line_[column] != nullptr) put_cell(*line_[column]);
    }
    file_->end_line();
  }

 private:
  [[nodiscard]] std::string layout() const override { return layout_; }

  void put_cell(const FlatCell& cell) {
    if (cell.is_number) return file_->put(cell.text);
    if (!needs_quotes(cell.text) && !is_terminal_) {
      return may_be_formula(cell.text) ? file_->put(model::inert_in_spreadsheet(cell.text))
                                       : file_->put(cell.text);
    }
    std::string text = model::inert_in_spreadsheet(cell.text);
    if (is_terminal_) text = model::inert_on_terminal(text);
    if (!needs_quotes(text)) return file_->put(text);
    file_->put('"');
    for (const char c : text) {
      if (c == '"') file_->put(c);
      file_->put(c);
    }
    file_->put('"');
  }

  Schemas schemas_;
  std::string layout_ = "csv";
  Flattener flattener_;
  bool is_terminal_ = file_->is_terminal();
  std::vector<std::vector<std::size_t>> places_;  // for each schema, where its flat cells go
  std::vector<const FlatCell*> line_;
};

}  // namespace

std::unique_ptr<FileSink> make_csv_sink(Schemas schemas, std::unique_ptr<OutputFile> file,
                                        const model::TermTable& terms) {
  return std::make_unique<CsvSink>(std::move(schemas), std::move(file), terms);
}

}  // namespace semcep::connectors
