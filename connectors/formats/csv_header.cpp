#include "connectors/formats/csv_header.h"

#include <algorithm>

#include <fmt/format.h>

#include "connectors/cells/encoding.h"
#include "connectors/cells/number_text.h"
#include "connectors/formats/csv_format.h"
#include "connectors/formats/csv_rows.h"
#include "connectors/limits.h"
#include "model/diagnostic.h"
#include "model/text.h"
#include "model/unicode.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

using Row = CsvRow;

bool has_digit(std::string_view text) { return std::ranges::any_of(text, model::is_digit); }
bool is_filled(const std::string& field) { return !field.empty(); }
bool is_comment(const Row& row) { return row.is_comment(); }

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

// One guess at the separator and the header, or at the first row of a file that has none.
struct Guess {
  char separator = ',';
  Row row;
  std::string index_name;          // pandas names the first column in a row of its own
  std::vector<Row> labels;         // rows of words that are neither the header nor data
  std::size_t inputs_found = 0;    // of those that have names, if any do
  std::size_t rows_following = 0;  // that have data
  std::size_t first_width = 0;     // of the first of them
  std::size_t body = 0;
};

class Detector {
 public:
  Detector(const Sample& sample, const model::Schema& schema, char line_end)
      : sample_(sample), schema_(schema), inputs_(inputs_of(schema)), csv_(sample, line_end) {
    named_ = std::ranges::count_if(inputs_, [](const Input& input) { return input.column.number == 0; });
  }

  std::optional<Layout> detect() {
    const std::size_t wanted = named_ != 0 ? named_ : inputs_.size();
    std::optional<Guess> best;
    bool searched_enough = false;
    for (const char separator : csv_.separators()) {
      if (separator == ' ' && best && best->row.fields.size() > 1 && best->inputs_found > 0) break;
      const auto [rows, no_more] = csv_.rows(separator);
      searched_enough |= no_more;
      for (std::size_t at = 0; at < rows.size(); ++at) {
        Guess guess = named_ != 0 ? as_header(rows, at) : as_first_row(rows, at);
        guess.separator = separator;
        const bool whole = guess.inputs_found == wanted;
        if (!best || is_better(guess, *best)) best = std::move(guess);
        if (whole) break;
      }
    }
    if (!best && searched_enough) {
      throw model::DataError(
          fmt::format("{}: there is no header within the first {} fields, which are all empty", sample_.name,
                      model::with_thousands(kMostFieldsAboveHeader)));
    }
    const bool exhausted = sample_.complete || searched_enough;
    if (!best) return sample_.complete ? std::optional(layout_without_rows()) : std::nullopt;
    if (best->inputs_found == wanted) {
      // More rows of the header may be on their way.
      return best->rows_following != 0 || exhausted ? std::optional(layout_of(*best)) : std::nullopt;
    }
    // A pipe is not left to go on for long in silence.
    if (exhausted || (sample_.dry && best->rows_following >= (2 * best->inputs_found >= wanted ? 3 : 30)))
      refuse(*best);
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool is_better(const Guess& guess, const Guess& best) const {
    if (guess.inputs_found != best.inputs_found) return guess.inputs_found > best.inputs_found;
    if (guess.separator == ' ' && best.separator != ' ') return false;
    if (is_comment(guess.row) != is_comment(best.row)) return is_comment(best.row);
    if (guess.inputs_found != 0 && guess.row.extent.begin != best.row.extent.begin) {
      return guess.row.extent.begin < best.row.extent.begin;
    }

    return named_ != 0 ? guess.row.fields.size() > best.row.fields.size() : best.row.fields.size() == 1;
  }

  [[nodiscard]] bool lacks_time(const Row& row) const {
    return schema_.time_attribute && std::ranges::none_of(row.fields, has_digit);
  }

  // Units or translations: there is a currency, or there are words where the time and another number should
  // be.
  [[nodiscard]] bool is_row_of_units(const Row& row, const Guess& guess) const {
    const auto has_word_for_number = [&](const Input& input) {
      const auto columns = columns_of(input, guess);
      const model::AttributeType type = schema_.attributes[input.attribute].type;
      return type != model::AttributeType::kString && type != model::AttributeType::kIri &&
             type != model::AttributeType::kBoolean && !columns.empty() &&
             !means_missing(row.fields[columns.front()]);
    };
    if (!lacks_time(row)) return false;
    const int needed = std::ranges::any_of(row.fields, is_unit) ? 1 : 2;
    return std::ranges::count_if(inputs_, has_word_for_number) >= needed;
  }

  // True if the row goes on with the header.
  bool take_label(const Row& row, Guess& guess) const {
    const auto& fields = row.fields;
    if (!schema_.time_attribute || is_comment(row) || fields.size() != guess.row.fields.size()) return false;
    const bool is_awaited = std::ranges::any_of(inputs_, [&](const Input& input) {
      return model::equal_ignoring_case(input.column.name, fields.front()) &&
             columns_of(input, guess).empty();
    });
    const bool names_index = (!guess.labels.empty() || guess.row.fields.front().empty() || is_awaited) &&
                             lacks_time(row) && std::none_of(fields.begin() + 1, fields.end(), is_filled);
    if (!names_index && fields.front() != "Ticker" && !is_row_of_units(row, guess)) return false;
    if (names_index) guess.index_name = fields.front();
    guess.labels.push_back(row);
    guess.body = row.extent.end;
    return true;
  }

  [[nodiscard]] std::vector<std::size_t> columns_of(const Input& input, const Guess& guess) const {
    if (input.column.number > guess.row.fields.size()) return {};
    if (input.column.number != 0) return {input.column.number - 1};
    auto columns = columns_named(input.column.name, guess.row.fields);
    if (columns.empty() && !guess.index_name.empty() &&
        model::equal_ignoring_case(input.column.name, guess.index_name))
      columns = {0};
    return columns;
  }

  [[nodiscard]] Guess as_header(const std::vector<Row>& rows, std::size_t at) const {
    constexpr std::size_t kMostLabels = 3;
    Guess guess{.row = rows[at], .body = rows[at].extent.end};
    if (is_comment(guess.row) && is_above_header(rows, at)) return guess;
    ++at;
    while (at < rows.size() && guess.labels.size() < kMostLabels && take_label(rows[at], guess)) ++at;
    const auto data = std::find_if_not(rows.begin() + at, rows.end(), is_comment);
    guess.rows_following = rows.end() - data;
    if (data != rows.end()) guess.first_width = data->fields.size();
    guess.inputs_found = std::ranges::count_if(inputs_, [&](const Input& input) {
      return input.column.number == 0 && !columns_of(input, guess).empty();
    });
    return guess;
  }

  // A comment that lists the columns is the header only if the first row that is no comment is not.
  [[nodiscard]] bool is_above_header(const std::vector<Row>& rows, std::size_t at) const {
    const auto next = std::find_if_not(rows.begin() + at, rows.end(), is_comment);
    return next != rows.end() && std::ranges::any_of(inputs_, [&](const Input& input) {
             return input.column.number == 0 && !columns_named(input.column.name, next->fields).empty();
           });
  }

  [[nodiscard]] Guess as_first_row(const std::vector<Row>& rows, std::size_t at) const {
    Guess guess{.row = rows[at], .rows_following = rows.size() - at, .body = rows[at].extent.begin};
    if (is_comment(guess.row) || lacks_time(guess.row)) return guess;
    guess.inputs_found =
        std::ranges::count_if(inputs_, [&](const Input& input) { return !columns_of(input, guess).empty(); });
    if (guess.inputs_found != inputs_.size()) return guess;
    std::copy_if(rows.begin(), rows.begin() + at, std::back_inserter(guess.labels),
                 [](const Row& row) { return !is_comment(row); });
    return guess;
  }

  [[noreturn]] void refuse(const Guess& guess) const {
    csv_.check_width(guess.row);
    const auto& fields = guess.row.fields;
    const auto lacking =
        std::ranges::find_if(inputs_, [&](const Input& input) { return columns_of(input, guess).empty(); });
    const std::string row = model::printable(fmt::format("{}", fmt::join(fields, ", ")), 1000);
    if (lacking == inputs_.end()) {
      throw model::DataError(
          fmt::format("{}: no row has a time; the first is: {}", csv_.place_of(guess.row), row));
    }
    const std::string& attribute = schema_.attributes[lacking->attribute].name;
    if (lacking->column.number != 0) {
      throw model::DataError(fmt::format("{}: '{}' is read from column {}, but the row has {}",
                                         csv_.place_of(guess.row), attribute, lacking->column.number,
                                         model::counted(fields.size(), "field")));
    }
    std::string hint =
        fmt::format(R"(name its column after the type of '{}': FROM "{}")", attribute,
                    model::printable(model::closest_name(lacking->column.name, fields).value_or("...")));
    if (guess.inputs_found == 0) {
      hint += fmt::format(
          "; in a file with no header, give each attribute a number: FROM 1; a header may have {} rows above "
          "it",
          model::with_thousands(kMostRowsAboveHeader));
      hint += "\nhint: 'semcep infer' prints a declaration that fits the file";
    }
    throw model::DataError(fmt::format("{}: there is no column '{}'; the columns are: {}",
                                       csv_.place_of(guess.row), model::printable(lacking->column.name), row),
                           hint);
  }

  [[nodiscard]] CsvTable table_of(const Guess& guess) const {
    csv_.check_width(guess.row);
    const auto& fields = guess.row.fields;
    CsvTable table{.dialect = {guess.separator, csv_.line_end()}, .width = fields.size()};
    // An unquoted `1,234` in a row whose last cell is empty looks just like a comma at the row's end.
    if (guess.separator == ',') table.most_width = std::max(table.width, guess.first_width);
    if (named_ != 0) table.header = model::trimmed(guess.row.extent.in(csv_.text()));
    table.least_width = fields.rend() - std::find_if(fields.rbegin(), fields.rend(), is_filled);
    for (const Input& input : inputs_) {
      const auto columns = columns_of(input, guess);
      if (columns.empty()) refuse(guess);
      if (columns.size() > 1) {
        throw model::DataError(
            fmt::format("{}: columns {} and {} are both named '{}'", csv_.place_of(guess.row), columns[0] + 1,
                        columns[1] + 1, model::printable(input.column.name)),
            fmt::format("choose one by its number: FROM {}", columns[0] + 1));
      }
      table.columns.push_back(columns.front());
      table.least_width = std::max(table.least_width, columns.front() + 1);
    }
    return table;
  }

  // Those who write decimal commas separate with something else, or quote.
  [[nodiscard]] PointHabit habit_of(const Guess& guess) const {
    if (guess.separator == ';') return PointHabit::kGroups;
    const bool unquoted_commas =
        guess.separator == ',' && guess.row.extent.in(csv_.text()).find('"') == kNone;
    return unquoted_commas || sample_.from_pipe ? PointHabit::kDecimal : PointHabit::kUnknown;
  }

  [[nodiscard]] Layout layout_of(const Guess& guess) const {
    Layout layout{.format = make_csv_format(table_of(guess)),
                  .body = std::min(guess.body, sample_.text.size()),
                  .first_line = csv_.line_at(guess.body),
                  .habit = habit_of(guess),
                  .has_header = true};
    for (const Row& label : guess.labels) {
      layout.notes.push_back(
          fmt::format("{}: note: taken as a heading: {}", csv_.place_of(label),
                      model::printable(as_utf8(model::trimmed(label.extent.in(csv_.text()))))));
    }
    return layout;
  }

  [[nodiscard]] Layout layout_without_rows() const {
    if (const std::size_t quote = csv_.text().find('"'); quote != kNone) {
      throw model::DataError(
          fmt::format("{}:{}: a quote opens here and is never closed", sample_.name, csv_.line_at(quote)));
    }
    return {.format = make_csv_format({.columns = std::vector<std::size_t>(inputs_.size())}),
            .body = sample_.text.size(),
            .has_header = true,
            .notes = {fmt::format("{}: warning: the input is empty", sample_.name)}};
  }

  const Sample& sample_;
  const model::Schema& schema_;
  std::vector<Input> inputs_;
  std::size_t named_ = 0;
  CsvSample csv_;
};

}  // namespace

std::vector<std::size_t> columns_named(std::string_view name, const std::vector<std::string>& header) {
  const std::string folded = is_ascii(name) ? "" : model::case_folded(name);
  const auto is_alike = [&](std::string_view field) {
    return folded.empty() ? model::equal_ignoring_case(field, name) : model::case_folded(field) == folded;
  };
  std::vector<std::size_t> best;
  int best_likeness = 1;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string& field = header[column];
    const int likeness =
        (field == name ? 2 : 0) + (is_alike(field) ? 2 : 0) + (is_alike(undecorated(field)) ? 1 : 0);
    if (likeness > best_likeness) best.clear();
    best_likeness = std::max(best_likeness, likeness);
    if (likeness == best_likeness) best.push_back(column);
  }
  return best;
}

std::optional<Layout> detect_csv_layout(const Sample& sample, const model::Schema& schema) {
  const auto line_end = line_end_of(sample);
  return line_end ? Detector(sample, schema, *line_end).detect() : std::nullopt;
}

}  // namespace semcep::connectors
