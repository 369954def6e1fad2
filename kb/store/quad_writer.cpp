#include "kb/store/quad_writer.h"

#include <map>

namespace semcep::kb {

QuadWriter::QuadWriter(const Transaction& transaction, std::string scratch_folder, std::size_t memory)
    : transaction_(transaction),
      scratch_folder_(std::move(scratch_folder)),
      sorter_memory_(memory / 4),
      dictionary_(transaction, memory - sorter_memory_),
      pending_(scratch_folder_, sorter_memory_),
      has_named_graphs_(first_graph(transaction, kFirstTerm).has_value()) {}

void QuadWriter::add(const rdf::Quad& quad) {
  const Triple triple{dictionary_.intern(quad.subject), dictionary_.intern(quad.predicate),
                      dictionary_.intern(quad.object)};
  if (quad.graph && !has_named_graphs_) separate_unnamed_graph();
  add_record({kUnionGraph, triple});
  if (has_named_graphs_) add_record({quad.graph ? dictionary_.intern(*quad.graph) : kUnnamedGraph, triple});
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

// A triple that shares less than two leading ids with any other brings a new pair, and with none a new term.
void QuadWriter::index_pending() {
  Sorter by_predicate(scratch_folder_, sorter_memory_);
  Sorter by_object(scratch_folder_, sorter_memory_);
  Counts& whole = gains_[kNoId];
  merge(pending_, kSpo, [&](const Record& record, std::size_t shared) {
    if (record.graph == kUnnamedGraph) return;
    by_predicate.add({record.graph, kPos.arrange(record.triple)});
    by_object.add({record.graph, kOsp.arrange(record.triple)});
    if (record.graph != kUnionGraph) return;
    Counts& predicate = gains_[record.triple[1]];
    ++whole.triples;
    ++predicate.triples;
    if (shared < 1) ++whole.subjects;
    if (shared < 2) ++predicate.subjects;
  });
  merge(by_predicate, kPos, [&](const Record& record, std::size_t shared) {
    if (record.graph == kUnionGraph && shared < 2) ++gains_[record.triple[0]].objects;
  });
  merge(by_object, kOsp, [&](const Record& record, std::size_t shared) {
    if (record.graph == kUnionGraph && shared < 1) ++whole.objects;
  });
}

std::uint64_t QuadWriter::finish(const std::function<void(double)>& report) {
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
