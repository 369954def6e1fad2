#include "sparql/results.h"

#include <algorithm>
#include <array>
#include <ostream>
#include <utility>

#include <fmt/core.h>

#include "model/inert_text.h"
#include "model/lexical.h"
#include "model/quoted_triple.h"
#include "model/text.h"
#include "model/unicode.h"
#include "sparql/syntax/spelling.h"

namespace semcep::sparql {
namespace {

using model::TermTable;
using model::TermType;
using model::TermView;
using model::Value;

constexpr std::array<std::string_view, 3> kPartNames{"subject", "predicate", "object"};

bool is_ask(const QueryResult& result) { return result.form == Query::Form::kAsk; }
std::string_view answer_of(const QueryResult& result) { return result.rows.empty() ? "false" : "true"; }

// What the JSON and XML formats call it.
std::string_view name_of(TermType type) {
  if (type == TermType::kIri) return "uri";
  if (type == TermType::kTriple) return "triple";
  return type == TermType::kBlank ? "bnode" : "literal";
}

void write_triples(const QueryResult& result, const TermTable& terms, std::ostream& out) {
  for (std::size_t row = 0; row < result.rows.size(); ++row) {
    for (const Value value : result.rows[row]) out << terms.to_ntriples(value) << ' ';
    out << ".\n";
  }
}

// Calls visit(column name, term) for what a row binds.
void for_each_binding(const QueryResult& result, std::size_t row, const TermTable& terms, auto visit) {
  std::string scratch;
  for (std::size_t column = 0; column < result.columns.size(); ++column) {
    const Value value = result.rows[row][column];
    if (value.is_bound()) visit(result.columns[column], terms.view(value, scratch));
  }
}

std::string json(std::string_view text) {
  std::string quoted;
  model::append_json_string(quoted, text);
  return quoted;
}

void write_json_term(const TermView& term, std::ostream& out) {
  out << R"({"type":)" << json(name_of(term.type)) << R"(,"value":)";
  if (term.type == TermType::kTriple) {
    const model::QuotedParts parts(term.text);
    for (std::size_t at = 0; at < kPartNames.size(); ++at) {
      out << (at == 0 ? '{' : ',') << json(kPartNames[at]) << ':';
      write_json_term(parts[at], out);
    }
    out << '}';
  } else {
    out << json(term.text);
  }
  if (!term.language.empty()) out << R"(,"xml:lang":)" << json(term.language);
  if (!term.datatype.empty()) out << R"(,"datatype":)" << json(term.datatype);
  out << '}';
}

void write_json(const QueryResult& result, const TermTable& terms, std::ostream& out) {
  if (is_ask(result)) {
    out << R"({"head":{},"boolean":)" << answer_of(result) << "}\n";
    return;
  }
  out << R"({"head":{"vars":[)";
  for (std::size_t i = 0; i < result.columns.size(); ++i)
    out << (i > 0 ? "," : "") << json(result.columns[i]);
  out << R"(]},"results":{"bindings":[)";
  for (std::size_t row = 0; row < result.rows.size(); ++row) {
    out << (row > 0 ? ",\n{" : "\n{");
    std::string_view separator;
    for_each_binding(result, row, terms, [&](const std::string& name, const TermView& term) {
      out << std::exchange(separator, ",") << json(name) << ':';
      write_json_term(term, out);
    });
    out << '}';
  }
  out << "\n]}}\n";
}

std::string xml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\t':
      case '\n':
      case '\r': escaped += fmt::format("&#{};", static_cast<int>(c)); break;
      default:
        if (static_cast<unsigned char>(c) < ' ') {
          throw model::DataError(
              fmt::format("XML cannot hold the control character in '{}'", model::printable(text)),
              "write the results as JSON");
        }
        escaped += c;
    }
  }
  return escaped;
}

void write_xml_term(const TermView& term, std::ostream& out) {
  out << '<' << name_of(term.type);
  if (!term.language.empty()) out << " xml:lang=\"" << xml(term.language) << '"';
  if (!term.datatype.empty()) out << " datatype=\"" << xml(term.datatype) << '"';
  out << '>';
  if (term.type == TermType::kTriple) {
    const model::QuotedParts parts(term.text);
    for (std::size_t at = 0; at < kPartNames.size(); ++at) {
      out << '<' << kPartNames[at] << '>';
      write_xml_term(parts[at], out);
      out << "</" << kPartNames[at] << '>';
    }
  } else {
    out << xml(term.text);
  }
  out << "</" << name_of(term.type) << '>';
}

void write_xml_solutions(const QueryResult& result, const TermTable& terms, std::ostream& out) {
  out << "  <results>\n";
  for (std::size_t row = 0; row < result.rows.size(); ++row) {
    out << "    <result>\n";
    for_each_binding(result, row, terms, [&](const std::string& name, const TermView& term) {
      out << "      <binding name=\"" << xml(name) << "\">";
      write_xml_term(term, out);
      out << "</binding>\n";
    });
    out << "    </result>\n";
  }
  out << "  </results>\n";
}

void write_xml(const QueryResult& result, const TermTable& terms, std::ostream& out) {
  out << "<?xml version=\"1.0\"?>\n<sparql xmlns=\"http://www.w3.org/2005/sparql-results#\">\n  <head>\n";
  for (const std::string& name : result.columns) out << "    <variable name=\"" << xml(name) << "\"/>\n";
  out << "  </head>\n";
  if (is_ask(result)) {
    out << "  <boolean>" << answer_of(result) << "</boolean>\n";
  } else {
    write_xml_solutions(result, terms, out);
  }
  out << "</sparql>\n";
}

std::string bare_text(const TermView& term) {
  return (term.type == TermType::kBlank ? "_:" : "") + std::string(term.text);
}

std::string csv_cell(const TermView& term) {
  std::string text = bare_text(term);
  if (term.datatype.empty() || !model::parse_double(text)) text = model::inert_in_spreadsheet(text);
  if (text.find_first_of("\",\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

// As Turtle writes it.
std::string tsv_cell(const TermView& term) {
  if (syntax::is_bare_number(term)) return std::string(term.text);
  std::string text;
  model::append_ntriples(text, term);
  return text;
}

std::string table_cell(const TermView& term) {
  const std::string text = bare_text(term) + (term.language.empty() ? "" : "@") + std::string(term.language);
  return model::printable(text, std::string::npos);
}

using Line = std::vector<std::string>;

Line cells_of(std::span<const Value> row, const TermTable& terms, std::string (*cell)(const TermView&)) {
  Line cells;
  std::string scratch;
  for (const Value value : row) cells.push_back(value.is_bound() ? cell(terms.view(value, scratch)) : "");
  return cells;
}

struct Dialect {
  std::string_view variable_mark, separator, line_end;
  std::string (*cell)(const TermView&);
};

void write_separated(const QueryResult& result, const Dialect& dialect, const TermTable& terms,
                     std::ostream& out) {
  const auto write_line = [&](const Line& cells, std::string_view mark) {
    for (std::size_t i = 0; i < cells.size(); ++i)
      out << (i > 0 ? dialect.separator : "") << mark << cells[i];
    out << dialect.line_end;
  };
  if (is_ask(result)) return write_line({std::string(answer_of(result))}, "");
  write_line(result.columns, dialect.variable_mark);
  for (std::size_t row = 0; row < result.rows.size(); ++row)
    write_line(cells_of(result.rows[row], terms, dialect.cell), "");
}

// A longer cell is shown whole, and pushes the rest of its own line aside.
std::vector<std::size_t> column_widths(const std::vector<Line>& lines) {
  constexpr std::size_t kWidest = 80;
  std::vector<std::size_t> widths(lines.front().size());
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], std::min(model::display_width(line[i]), kWidest));
  }
  return widths;
}

void write_table(const QueryResult& result, const TermTable& terms, std::ostream& out) {
  if (is_ask(result)) {
    out << answer_of(result) << '\n';
    return;
  }
  std::vector<Line> lines{result.columns, {}};
  for (std::size_t row = 0; row < result.rows.size(); ++row)
    lines.push_back(cells_of(result.rows[row], terms, table_cell));
  const std::vector<std::size_t> widths = column_widths(lines);
  for (const std::size_t width : widths) lines[1].emplace_back(width, '-');
  for (const Line& line : lines) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
      text.append(line[i]).append(widths[i] - std::min(widths[i], model::display_width(line[i])) + 2, ' ');
    }
    text.resize(text.find_last_not_of(' ') + 1);
    out << text << '\n';
  }
}

}  // namespace

void write_results(const QueryResult& result, ResultFormat format, const TermTable& terms,
                   std::ostream& out) {
  if (result.form == Query::Form::kConstruct || result.form == Query::Form::kDescribe)
    return write_triples(result, terms, out);
  switch (format) {
    case ResultFormat::kTable: return write_table(result, terms, out);
    case ResultFormat::kJson: return write_json(result, terms, out);
    case ResultFormat::kXml: return write_xml(result, terms, out);
    case ResultFormat::kCsv: return write_separated(result, {"", ",", "\r\n", csv_cell}, terms, out);
    case ResultFormat::kTsv: return write_separated(result, {"?", "\t", "\n", tsv_cell}, terms, out);
  }
}

}  // namespace semcep::sparql
