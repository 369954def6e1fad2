#include "kb/store/quad_writer.h"

#include <array>
#include <map>

#include "model/quoted_triple.h"

namespace semcep::kb {

QuadWriter::QuadWriter(const Transaction& transaction, std::string scratch_folder, std::size_t memory)
    : transaction_(transaction),
      scratch_folder_(std::move(scratch_folder)),
      sorter_memory_(memory / 4),
      dictionary_(transaction, memory - sorter_memory_),
      pending_(scratch_folder_, sorter_memory_),
      has_named_graphs_(first_graph(transaction, kFirstTerm).has_value()) {}

void QuadWriter::start_document() {
  add_staged();
  dictionary_.start_document();
}

void QuadWriter::add(const rdf::Quad& quad) {
  using model::TermType;
  if (quad.subject.type != TermType::kTriple && quad.object.type != TermType::kTriple) return stage(quad);
  const auto id_of = [this](std::string_view label) {
    return std::to_string(intern({TermType::kBlank, label}));
  };
  std::array<std::string, 2> texts;
  rdf::Quad stored = quad;
  if (quad.subject.type == TermType::kTriple)
    stored.subject = model::relabelled(quad.subject, id_of, texts[0]);
  if (quad.object.type == TermType::kTriple) stored.object = model::relabelled(quad.object, id_of, texts[1]);
  stage(stored);
}

void QuadWriter::stage(const rdf::Quad& quad) {
  constexpr std::size_t kQuadsAtOnce = 32;
  const bool is_iri = quad.subject.type == model::TermType::kIri;
  const bool repeats = is_iri && !subject_.empty() && quad.subject.text == subject_;
  if (!repeats) {
    dictionary_.stage(quad.subject);
    subject_ = is_iri ? quad.subject.text : "";
  }
  dictionary_.stage(quad.predicate);
  dictionary_.stage(quad.object);
  if (quad.graph) dictionary_.stage(*quad.graph);
  staged_.push_back({!repeats, quad.graph.has_value()});
  if (staged_.size() == kQuadsAtOnce) add_staged();
}

void QuadWriter::add_staged() {
  auto id = dictionary_.intern_staged().begin();
  for (const Staged& quad : staged_) {
    if (quad.has_subject) subject_id_ = *id++;
    const Triple triple{subject_id_, *id++, *id++};
    add(Record{quad.has_graph ? *id++ : kUnnamedGraph, triple});
  }
  staged_.clear();
}

Id QuadWriter::intern(const model::TermView& term) {
  add_staged();
  dictionary_.stage(term);
  return dictionary_.intern_staged().front();
}

void QuadWriter::add(const Record& quad) {
  if (quad.graph != kUnnamedGraph && !has_named_graphs_) separate_unnamed_graph();
  add_record({kUnionGraph, quad.triple});
  if (has_named_graphs_) add_record(quad);
}

void QuadWriter::add_record(const Record& record) {
  pending_.add(record);
  ++records_;
}

// Until a store has a named graph, its union is its unnamed graph, which needs no records of its own.
void QuadWriter::separate_unnamed_graph() {
  index_pending();
  IndexReader(transaction_, kSpo.table, kUnionGraph).scan({}, [&](const Triple& triple) {
    add_record({kUnnamedGraph, triple});
    --new_statements_;  // it will be counted, and is not new
  });
  has_named_graphs_ = true;
}

void QuadWriter::merge(Sorter& sorter, const Order& order, auto on_new) {
  constexpr std::uint64_t kReportEvery = 1 << 18;
  IndexWriter index(transaction_, order.table);
  sorter.drain([&](std::span<const Record> records) {
    for (const Record& record : records) {
      const std::size_t shared = index.add(record);
      if (shared != IndexWriter::kKnown) on_new(record, shared);
      if (++merged_ % kReportEvery == 0 && report_) report_(static_cast<double>(merged_) / (3.0 * records_));
    }
  });
  index.finish();
}

// Each order is the one before with its last id moved to the front, so only that id is left to sort by.
// A triple that shares less than two leading ids with any other brings a new pair, and with none a new term.
void QuadWriter::index_pending() {
  const auto rotated = [](const Record& record) { return Record{record.graph, kOsp.arrange(record.triple)}; };
  Sorter by_object(scratch_folder_, sorter_memory_, Unsorted::kFirstId);
  Sorter by_predicate(scratch_folder_, sorter_memory_, Unsorted::kFirstId);
  Counts& whole = gains_[kNoId];
  merge(pending_, kSpo, [&](const Record& record, std::size_t shared) {
    if (record.graph != kUnnamedGraph) by_object.add(rotated(record));
    if (record.graph != kUnionGraph || !has_named_graphs_) ++new_statements_;
    if (record.graph != kUnionGraph) return;
    Counts& predicate = gains_[record.triple[1]];
    ++whole.triples;
    ++predicate.triples;
    if (shared < 1) ++whole.subjects;
    if (shared < 2) ++predicate.subjects;
  });
  merge(by_object, kOsp, [&](const Record& record, std::size_t shared) {
    by_predicate.add(rotated(record));
    if (record.graph == kUnionGraph && shared < 1) ++whole.objects;
  });
  merge(by_predicate, kPos, [&](const Record& record, std::size_t shared) {
    if (record.graph == kUnionGraph && shared < 2) ++gains_[record.triple[0]].objects;
  });
}

std::uint64_t QuadWriter::finish(const std::function<void(double)>& report) {
  add_staged();
  report_ = report;
  dictionary_.flush();
  index_pending();
  Statistics statistics(transaction_);
  for (const auto& [predicate, gain] : std::map(gains_.begin(), gains_.end())) {
    if (gain.triples > 0) statistics.add(predicate, gain);
  }
  return gains_[kNoId].triples;
}

}  // namespace semcep::kb
