#include "engine/stores.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include <fmt/format.h>

#include "engine/progress.h"
#include "engine/text_file.h"
#include "kb/knowledge.h"
#include "kb/store/dump.h"
#include "kb/store/load.h"
#include "kb/store/summary.h"
#include "kb/store/update.h"
#include "model/diagnostic.h"
#include "model/iri.h"
#include "model/text.h"
#include "model/vocabulary.h"
#include "rdf/quad_printer.h"
#include "sparql/parser.h"
#include "sparql/results.h"

namespace semcep::engine {
namespace {

template <class Choice>
using Choices = std::vector<std::pair<std::string, Choice>>;

const Choices<rdf::Syntax> kDumpSyntaxes{{"turtle", rdf::Syntax::kTurtle},
                                         {"trig", rdf::Syntax::kTrig},
                                         {"ntriples", rdf::Syntax::kNTriples},
                                         {"nquads", rdf::Syntax::kNQuads}};
const Choices<rdf::Syntax> kSyntaxes = [] {
  Choices<rdf::Syntax> all = kDumpSyntaxes;
  all.emplace_back("rdfxml", rdf::Syntax::kRdfXml);
  return all;
}();
const Choices<sparql::ResultFormat> kFormats{{"table", sparql::ResultFormat::kTable},
                                             {"json", sparql::ResultFormat::kJson},
                                             {"xml", sparql::ResultFormat::kXml},
                                             {"csv", sparql::ResultFormat::kCsv},
                                             {"tsv", sparql::ResultFormat::kTsv}};

std::vector<std::string> names_of(const auto& choices) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& [name, choice] : choices) names.push_back(name);
  return names;
}

auto chosen(const auto& choices, const std::string& wanted) {
  for (const auto& [name, choice] : choices) {
    if (name == wanted) return choice;
  }
  throw model::UsageError(
      fmt::format("'{}' is not one of {}", model::printable(wanted), fmt::join(names_of(choices), ", ")));
}

// `kind` is "query" or "update".
auto parse(const std::string& kind, const std::string& query, model::TermTable& terms, auto parser) {
  sparql::Prologue prologue{.prefixes = {{"rdf", std::string(model::iri::kRdf)},
                                         {"rdfs", std::string(model::iri::kRdfs)},
                                         {"owl", std::string(model::iri::kOwl)},
                                         {"xsd", std::string(model::xsd::kPrefix)}}};
  const bool in_file = query.starts_with('@');
  const std::string name = in_file ? query.substr(1) : kind;
  prologue.base = model::file_iri(in_file ? name : "./");
  model::SourceFiles files;
  const std::uint32_t file = files.add(name, in_file ? read_text_file(name, "SPARQL text") : query);
  try {
    return parser(files.text(file), file, terms, std::move(prologue));
  } catch (model::SyntaxError& error) {
    std::error_code no_file;
    if (std::filesystem::is_regular_file(query, no_file)) {
      error.diagnostic.hint = fmt::format("to read the {} from that file, write @{}", kind, query);
    }
    throw model::ProgramError(files.render(error.diagnostic));
  }
}

// The largest few, and a line for the rest.
void append_rows(std::string& out, const auto& items, auto counts_of) {
  constexpr std::size_t kShown = 20;
  for (const auto& item : std::span(items).first(std::min(items.size(), kShown))) {
    for (const std::uint64_t count : counts_of(item))
      out += fmt::format("{:>13}", model::with_thousands(count));
    out += fmt::format("  {}\n", model::printable(item.name, 200));
  }
  if (items.size() > kShown) {
    out +=
        fmt::format("and {} more; --format json lists all\n", model::with_thousands(items.size() - kShown));
  }
}

std::string json_of(const kb::Counts& counts) {
  return fmt::format(R"("triples":{},"subjects":{},"objects":{})", counts.triples, counts.subjects,
                     counts.objects);
}

std::string json_array(const auto& items, auto members_of) {
  std::string out = "[";
  for (const auto& item : items) {
    out += out.size() > 1 ? R"(,{"name":)" : R"({"name":)";
    model::append_json_string(out, item.name);
    out += "," + members_of(item) + "}";
  }
  return out + "]";
}

}  // namespace

std::vector<std::string> rdf_syntaxes() { return names_of(kSyntaxes); }
std::vector<std::string> dump_syntaxes() { return names_of(kDumpSyntaxes); }
std::vector<std::string> query_formats() { return names_of(kFormats); }

StoreLoad::Result load_store(const StoreLoad& load) try {
  kb::LoadOptions options{.before_waiting = load.before_waiting, .stop = load.stop};
  if (!load.syntax.empty()) options.syntax = chosen(kSyntaxes, load.syntax);
  if (load.report) {
    options.report = [&](const kb::LoadProgress& now) { load.report(progress_of(now)); };
  }
  std::uint64_t skipped = 0;
  std::vector<std::string> first_skips;
  if (load.lenient) {
    options.on_skip = [&](const std::string& place) {
      if (++skipped <= StoreLoad::Result::kSkipsShown) first_skips.push_back(place);
    };
  }
  const kb::LoadResult result = kb::load_store(load.store, load.files, options);
  return {result.statements, result.added, result.triples, skipped, first_skips};
} catch (const model::Stopped&) {
  throw model::DataError("interrupted: nothing was loaded into " + load.store);
}

StoreChange update_store(const std::string& store, const std::string& update,
                         const std::function<void()>& before_waiting) {
  model::TermTable terms;
  const kb::UpdateResult result =
      kb::update_store(store, parse("update", update, terms, sparql::parse_update), terms, before_waiting);
  return {result.inserted, result.deleted, result.triples};
}

void dump_store(const std::string& store, const std::string& syntax,
                const std::function<bool(std::string_view)>& write) try {
  constexpr std::size_t kPieceSize = std::size_t{1} << 16;
  const rdf::Syntax choice = chosen(kDumpSyntaxes, syntax);
  const bool has_graphs = choice == rdf::Syntax::kNQuads || choice == rdf::Syntax::kTrig;
  rdf::QuadPrinter printer(choice);
  std::string piece;
  kb::dump_store(store, has_graphs ? kb::Graphs::kKept : kb::Graphs::kMerged, [&](const rdf::Quad& quad) {
    printer.append(piece, quad);
    if (piece.size() < kPieceSize) return;
    if (!write(piece)) throw model::Stopped();
    piece.clear();
  });
  printer.finish(piece);
  write(piece);
} catch (const model::Stopped&) {
  return;
}

std::string query_store(const std::string& source, const std::string& query, const std::string& format) {
  const sparql::ResultFormat result_format = chosen(kFormats, format);
  model::TermTable terms;
  const sparql::Query parsed = parse("query", query, terms, sparql::parse_query);
  kb::Knowledge knowledge({{.location = source}}, terms);
  std::ostringstream out;
  sparql::write_results(knowledge.answer(parsed), result_format, terms, out);
  return std::move(out).str();
}

std::string store_info_as_table(const std::string& store) {
  const kb::StoreSummary summary = kb::summarize_store(store);
  std::string out;
  const auto add = [&](std::string_view label, std::uint64_t number) {
    out += fmt::format("{:<13}{:>15}\n", label, model::with_thousands(number));
  };
  add("format", summary.format);
  add("bytes", summary.bytes);
  add("triples", summary.counts.triples);
  add("terms", summary.terms);
  add("subjects", summary.counts.subjects);
  add("predicates", summary.predicates.size());
  add("objects", summary.counts.objects);
  add("named graphs", summary.graphs.size());
  if (!summary.predicates.empty()) {
    out += fmt::format("\n{:>13}{:>13}{:>13}  predicate\n", "triples", "subjects", "objects");
    append_rows(out, summary.predicates, [](const auto& one) {
      return std::array{one.counts.triples, one.counts.subjects, one.counts.objects};
    });
  }
  if (!summary.graphs.empty()) {
    out += fmt::format("\n{:>13}  graph\n{:>13}  (unnamed)\n", "triples",
                       model::with_thousands(summary.unnamed_triples));
    append_rows(out, summary.graphs, [](const auto& one) { return std::array{one.triples}; });
  }
  return out;
}

std::string store_info_as_json(const std::string& store) {
  const kb::StoreSummary summary = kb::summarize_store(store);
  return fmt::format(
      R"({{"format":{},"bytes":{},"terms":{},{},"unnamed_triples":{},"predicates":{},"graphs":{}}})"
      "\n",
      summary.format, summary.bytes, summary.terms, json_of(summary.counts), summary.unnamed_triples,
      json_array(summary.predicates, [](const auto& one) { return json_of(one.counts); }),
      json_array(summary.graphs,
                 [](const auto& one) { return fmt::format(R"("triples":{})", one.triples); }));
}

}  // namespace semcep::engine
