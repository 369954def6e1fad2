#include "kb/store/update.h"

#include <algorithm>

#include <fmt/core.h>

#include "kb/location.h"
#include "kb/store/files.h"
#include "kb/store/load.h"
#include "kb/store/quad_eraser.h"
#include "kb/store/quad_writer.h"
#include "kb/store/snapshot.h"
#include "kb/store/translator.h"
#include "model/iri.h"
#include "model/quoted_triple.h"
#include "model/text.h"

namespace semcep::kb {
namespace {

using model::Value;
using sparql::GraphChoice;
using sparql::Update;

constexpr std::string_view kStoredBlank = "stored";

std::string local_file(std::string_view iri) {
  if (const auto path = model::file_path(iri)) return *path;
  throw model::DataError(
      "LOAD reads local files only, and " + model::printable(shown_location(iri)) + " is none",
      "download it, and write LOAD <its/path>");
}

void check_iris(const model::TermView& term) {
  if (term.type == model::TermType::kTriple) {
    const model::QuotedParts parts(term.text);
    for (const std::size_t position : {0, 1, 2}) check_iris(parts[position]);
  }
  const std::string_view iri = term.type == model::TermType::kIri ? term.text : term.datatype;
  if (!model::is_writable_iri(iri)) {
    throw model::DataError(fmt::format("cannot insert '{}', which is not an IRI", model::printable(iri)),
                           "ENCODE_FOR_URI makes text fit");
  }
}

// Each operation sees what those before it have done.
class Updater {
 public:
  Updater(const Transaction& transaction, const std::string& folder, model::TermTable& terms)
      : transaction_(transaction), folder_(folder), context_{.terms = terms} {}

  void apply(const Update& update) {
    switch (update.op) {
      case Update::Op::kModify: return modify(update);
      case Update::Op::kLoad: return load(update);
      case Update::Op::kClear: return clear(update.target);
      case Update::Op::kCreate:
        if (!update.silent && exists(update.target)) fail(update.target, "exists already");
        return;
      default: return transfer(update);
    }
  }

  [[nodiscard]] UpdateResult result() const {
    return {inserted_, deleted_, Statistics(transaction_).of(kNoId).triples};
  }

 private:
  [[nodiscard]] Translator translator() const { return {transaction_, context_.terms, kStoredBlank}; }

  [[nodiscard]] bool exists(const GraphChoice& graph) const {
    if (graph.kind != GraphChoice::Kind::kOne) return true;
    const Id id = translator().id_of(graph.name);
    return id != kNoId && first_graph(transaction_, id) == id;
  }

  [[noreturn]] void fail(const GraphChoice& graph, std::string_view state) const {
    throw model::DataError(
        fmt::format("the graph <{}> {}", model::printable(context_.terms.text(graph.name)), state),
        "with SILENT that is no failure");
  }

  void write(auto add_quads) {
    QuadWriter writer(transaction_, folder_, LoadOptions().memory);
    add_quads(writer);
    writer.finish({});
    inserted_ += writer.new_statements();
  }

  Id intern(Value value, QuadWriter& writer) const {
    if (!value.is_bound()) return kUnnamedGraph;
    if (value.kind() == model::Kind::kBlank && context_.terms.text(value).starts_with(kStoredBlank)) {
      return translator().id_of(value);
    }
    std::string scratch;
    const model::TermView term = context_.terms.view(value, scratch);
    check_iris(term);
    if (term.type != model::TermType::kTriple) return writer.intern(term);
    const auto id_of = [&](std::string_view label) {
      return std::to_string(intern(context_.terms.blank(label), writer));
    };
    return writer.intern(model::relabelled(term, id_of, scratch));
  }

  void modify(const Update& update) {
    const sparql::Changes changes = sparql::changes_of(
        update, Snapshot(transaction_, context_, std::string(kStoredBlank)), context_.terms);
    if (!changes.deletions.empty()) deleted_ += erase_quads(transaction_, stored_among(changes.deletions));
    if (changes.insertions.empty()) return;
    write([&](QuadWriter& writer) {
      for (std::size_t row = 0; row < changes.insertions.size(); ++row) {
        const auto id = [&](std::size_t place) { return intern(changes.insertions[row][place], writer); };
        writer.add(Record{id(3), {id(0), id(1), id(2)}});
      }
    });
  }

  // The default graph is the union, so a triple leaves it only by leaving all graphs.
  [[nodiscard]] std::vector<Record> stored_among(const model::Table& quads) const {
    Translator ids = translator();
    std::vector<Record> records;
    for (std::size_t row = 0; row < quads.size(); ++row) {
      const auto quad = quads[row];
      const Record record{quad[3].is_bound() ? ids.id_of(quad[3]) : kUnionGraph,
                          {ids.id_of(quad[0]), ids.id_of(quad[1]), ids.id_of(quad[2])}};
      const bool has_graph = !quad[3].is_bound() || record.graph != kNoId;
      if (has_graph && std::ranges::count(record.triple, kNoId) == 0) records.push_back(record);
    }
    return records;
  }

  void load(const Update& update) {
    const std::string iri(context_.terms.text(update.source.name));
    // A silent failure may not leave half a file in the store.
    try {
      if (update.silent) rdf::read_file(local_file(iri), [](const rdf::Quad&) {});
    } catch (const model::DataError&) {
      return;
    }
    std::string scratch;
    std::optional<model::TermView> target;
    if (update.target.name.is_bound()) target = context_.terms.view(update.target.name, scratch);
    write([&](QuadWriter& writer) {
      rdf::read_file(local_file(iri), [&](rdf::Quad quad) {
        if (!quad.graph) quad.graph = target;
        writer.add(quad);
      });
    });
  }

  void clear(const GraphChoice& choice) {
    if (exists(choice)) deleted_ += clear_graphs(transaction_, ids_of(choice));
  }

  [[nodiscard]] std::vector<Id> ids_of(const GraphChoice& choice) const {
    switch (choice.kind) {
      case GraphChoice::Kind::kOne: return {translator().id_of(choice.name)};
      case GraphChoice::Kind::kNamed: return named_graphs(transaction_);
      case GraphChoice::Kind::kAll: return {kUnionGraph};
      default: return {kUnnamedGraph};
    }
  }

  void transfer(const Update& update) {
    if (update.source.name == update.target.name) return;
    if (!exists(update.source)) {
      if (update.silent) return;
      fail(update.source, "does not exist");
    }
    if (update.op != Update::Op::kAdd) clear(update.target);
    const Id source =
        update.source.name.is_bound() ? ids_of(update.source).front() : unnamed_graph(transaction_);
    write([&](QuadWriter& writer) {
      const Id target = intern(update.target.name, writer);
      IndexReader(transaction_, kSpo.table, source).scan({}, [&](const Triple& triple) {
        writer.add(Record{target, triple});
      });
    });
    if (update.op == Update::Op::kMove) clear(update.source);
  }

  const Transaction& transaction_;
  const std::string& folder_;
  SourceContext context_;
  std::uint64_t inserted_ = 0;
  std::uint64_t deleted_ = 0;
};

}  // namespace

UpdateResult update_store(const std::string& folder, const std::vector<Update>& request,
                          model::TermTable& terms, const std::function<void()>& before_waiting) {
  const auto database = Database::open(folder);
  const FolderLock lock(folder, before_waiting);
  Transaction transaction(*database, Transaction::Mode::kWrite);
  Updater updater(transaction, folder, terms);
  for (const Update& update : request) updater.apply(update);
  const UpdateResult result = updater.result();
  transaction.commit();
  return result;
}

}  // namespace semcep::kb
