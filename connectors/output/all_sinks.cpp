#include "connectors/sink.h"
#include "model/state.h"

namespace semcep::connectors {
namespace {

class AllSinks final : public Sink {
 public:
  explicit AllSinks(std::vector<std::unique_ptr<Sink>> sinks) : sinks_(std::move(sinks)) {}

  void write(std::size_t schema, const model::ResultRow& row) override {
    for (const auto& sink : sinks_) sink->write(schema, row);
  }
  void flush() override {
    for (const auto& sink : sinks_) sink->flush();
  }
  void finish() override {
    for (const auto& sink : sinks_) sink->finish();
  }
  void abandon(bool has_begun) override {
    for (const auto& sink : sinks_) sink->abandon(has_begun);
  }

  bool has_delivered(std::string_view saved) override {
    model::StateReader in(saved);
    bool have_all = true;
    for (const auto& sink : sinks_) have_all &= sink->has_delivered(next_part(in));
    return have_all;
  }
  void resume(std::string_view saved) override {
    model::StateReader in(saved);
    for (const auto& sink : sinks_) sink->resume(next_part(in));
  }
  std::string save() override {
    model::StateWriter out;
    for (const auto& sink : sinks_) out.text(sink->save());
    return out.take();
  }
  void commit() override {
    for (const auto& sink : sinks_) sink->commit();
  }

 private:
  static std::string_view next_part(model::StateReader& in) { return in.at_end() ? "" : in.text(); }

  std::vector<std::unique_ptr<Sink>> sinks_;
};

}  // namespace

std::unique_ptr<Sink> all_of(std::vector<std::unique_ptr<Sink>> sinks) {
  return std::make_unique<AllSinks>(std::move(sinks));
}

}  // namespace semcep::connectors
