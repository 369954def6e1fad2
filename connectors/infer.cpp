#include "connectors/infer.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "connectors/cells/encoding.h"
#include "connectors/graphs/statement_stream.h"
#include "connectors/infer/attributes.h"
#include "connectors/infer/pipe_copy.h"
#include "connectors/infer/trial.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kSampleSize = std::size_t{4} << 20;

std::string encoding_of(const std::string& file) {
  const std::string start = read_start(*model::open_bytes(file), 3);
  if (start == "\xEF\xBB\xBF") return "UTF-8 with a byte order mark";
  const bool wide =
      start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || start.find('\0') != std::string::npos;
  return wide ? "UTF-16" : "UTF-8";
}

// The property that first gives a time in the default graph. Empty if the file does not start as TriG or
// N-Quads with a named graph.
std::optional<std::string> rdf_time_property(const std::string& file) {
  constexpr int kStatementsLookedAt = 10'000;
  const SourceOptions options;
  StatementStream statements(file, {}, options);
  std::optional<std::string> property;
  bool has_graph = false;
  for (int count = 0; count < kStatementsLookedAt && !(has_graph && property); ++count) {
    const rdf::Statement* statement = statements.take();
    if (statement == nullptr && !statements.ended()) {
      statements.fetch();
      continue;
    }
    if (statement == nullptr || statement->mistake) break;
    for (const rdf::Quad& quad : statement->quads) {
      has_graph |= quad.graph.has_value();
      if (!property && !quad.graph && model::parse_date_time(quad.object.text))
        property = quad.predicate.text;
    }
  }
  if (!has_graph) return std::nullopt;
  return property == kUsualTimeProperty ? "" : property.value_or("");
}

bool may_be_rdf(std::string_view text) {
  while ((text = model::trimmed(text)).starts_with('#'))
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  const std::string start = model::lowered(text.substr(0, 7));
  const bool starts_with_iri = text.starts_with('<') && text.find(':') < text.find('>');
  return starts_with_iri || start == "@prefix" || start == "prefix " || start.starts_with("@base") ||
         start.starts_with("base <") || start.starts_with("_:");
}

Survey survey_of(const std::string& file, std::string_view start, bool is_whole) {
  Sample sample{.name = file, .text = start, .complete = true};
  const Family family = *family_of(sample);
  if (family != Family::kCsv) return survey_json(sample, family);
  if (const std::size_t end = start.find_last_of("\r\n"); !is_whole && end != std::string_view::npos)
    sample.text = start.substr(0, end + 1);
  return survey_csv(sample);
}

std::string start_of(const std::string& file, std::size_t size) {
  return read_start(*decode_text(model::open_bytes(file), file), size);
}

// pandas names the tickers of repeated titles in the second row.
std::string_view row_of_tickers(std::string_view text) {
  text.remove_prefix(text.find('\n') + 1);
  return text.starts_with("Ticker") ? text.substr(0, text.find_first_of("\r\n")) : "";
}

// A column that is read by its number must be the same one in each file.
void doubt_positions(const std::vector<std::string>& files, const Survey& survey,
                     std::string_view first_start, Inference& inference) {
  constexpr std::size_t kHeadSize = std::size_t{256} << 10;
  const auto is_numbered = [](const SurveyedColumn& column) { return column.source.number != 0; };
  if (std::ranges::none_of(survey.columns, is_numbered)) return;
  for (auto file = files.begin() + 1; file != files.end(); ++file) {
    const std::string start = start_of(*file, kHeadSize);
    if (model::trimmed(start).empty()) continue;
    const Survey other = survey_of(*file, start, start.size() < kHeadSize);
    const auto has_moved = [&](const SurveyedColumn& column) {
      const std::size_t number = column.source.number;
      return number != 0 && number <= other.columns.size() &&
             !model::equal_ignoring_case(other.columns[number - 1].title, column.title);
    };
    if (std::ranges::none_of(survey.columns, has_moved) &&
        row_of_tickers(start) == row_of_tickers(first_start))
      continue;
    inference.doubts.push_back(fmt::format(
        "the headers of {} and {} differ, so FROM with a number may read different columns in them\n"
        "hint: give such files a stream each",
        files.front(), *file));
    return;
  }
}

Inference infer_from_files(std::vector<std::string> files) {
  const auto has_text = [](const std::string& one) {
    return !model::trimmed(start_of(one, kSampleSize)).empty();
  };
  if (files.size() > 1) std::ranges::rotate(files, std::ranges::find_if(files, has_text));
  const std::string& file = files.front();
  const std::string start = start_of(file, kSampleSize);
  if (model::trimmed(start).empty()) throw model::DataError(file + ": the input is empty");
  Inference inference;
  if (may_be_rdf(start)) {
    inference.rdf_time_property = rdf_time_property(file);
    if (!inference.rdf_time_property) {
      throw model::DataError(
          file + ": this looks like RDF, but it starts with no named graph that could be an event",
          "give knowledge with --kb or KNOWLEDGE");
    }
    inference.findings.push_back({"format", "RDF, with a named graph for each event"});
  } else {
    const Survey survey = survey_of(file, start, start.size() < kSampleSize);
    inference.findings = survey.findings;
    inference.findings.insert(inference.findings.begin() + 1, {"encoding", encoding_of(file)});
    infer_attributes(files, survey, inference);
    doubt_positions(files, survey, start, inference);
    if (inference.schema.attributes.empty())
      throw model::DataError(file + ": no column can be read as an attribute");
  }
  try_stream(files, inference);
  return inference;
}

void rename(std::string& text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

Inference infer_from_pipe(const std::string& location) {
  const PipeCopy copy(location);
  const std::string name = location == "-" ? "standard input" : location;
  Inference inference;
  try {
    inference = infer_from_files({copy.path()});
  } catch (const model::DataError& error) {
    std::string message = error.what();
    rename(message, copy.path(), name);
    throw model::DataError(message);
  }
  std::erase_if(inference.findings, [](const Finding& finding) { return finding.topic == "encoding"; });
  for (Finding& finding : inference.findings) rename(finding.text, copy.path(), name);
  for (std::string& doubt : inference.doubts) rename(doubt, copy.path(), name);
  if (!copy.is_whole())
    inference.doubts.push_back(
        fmt::format("only the first {} MiB of {} were read", PipeCopy::kMostBytes >> 20, name));
  return inference;
}

}  // namespace

Inference infer_stream(const std::string& location) {
  const std::vector<std::string> files = files_of(location);
  std::error_code unknown;
  const bool is_pipe = location == "-" || std::filesystem::is_other(files.front(), unknown);
  return is_pipe ? infer_from_pipe(files.front()) : infer_from_files(files);
}

}  // namespace semcep::connectors
