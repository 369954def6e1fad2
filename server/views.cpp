#include "server/views.h"

#include <algorithm>
#include <array>

namespace semcep::server {
namespace {

using engine::Json;
using namespace engine::service;

Json time_or_null(model::Time time) { return time == model::kDawn ? Json() : Json(model::format_time(time)); }

Json stream_view(const Inlet& inlet) {
  constexpr std::array kTypes{"TIMESTAMP", "STRING", "INTEGER", "DECIMAL", "DOUBLE", "BOOLEAN", "IRI", "ANY"};
  // The one attribute of an RDF stream is its time; the hidden ones after it carry the graph.
  const auto declared =
      std::span(inlet.schema.attributes).first(inlet.graphs ? 1 : inlet.schema.attributes.size());
  std::vector<Json> attributes;
  for (const model::Attribute& attribute : declared) {
    if (attribute.computed) continue;
    attributes.push_back(Json::object(
        {{"name", attribute.name}, {"type", kTypes.at(static_cast<std::size_t>(attribute.type))}}));
  }
  return Json::object({{"name", inlet.schema.name},
                       {"rdf", inlet.graphs.has_value()},
                       {"accepts_posts", inlet.queue != nullptr},
                       {"attributes", Json::array(attributes)}});
}

Json finding_view(const Finding& finding) {
  const auto number = [](const std::optional<Finding::Place>& place, std::size_t Finding::Place::*part) {
    return place ? Json((*place).*part) : Json();
  };
  return Json::object({{"severity", finding.is_error ? "error" : "warning"},
                       {"message", finding.message},
                       {"hint", Json::or_null(finding.hint)},
                       {"file", Json::or_null(finding.file)},
                       {"line", number(finding.begin, &Finding::Place::line)},
                       {"column", number(finding.begin, &Finding::Place::column)},
                       {"end_line", number(finding.end, &Finding::Place::line)},
                       {"end_column", number(finding.end, &Finding::Place::column)}});
}

}  // namespace

const char* name_of(State state) {
  if (state == State::kStarting) return "starting";
  return state == State::kRunning ? "running" : "failed";
}

Json program_view(const Deployment& program, bool is_whole) {
  const Deployment::Status status = program.status();
  if (!status.revision) return {};
  const Totals totals = program.history().activity.totals();
  engine::JsonMembers members{{"name", program.name()},
                              {"state", name_of(status.state)},
                              {"error", Json::or_null(status.error)},
                              {"editable", status.revision->file.empty()},
                              {"revision", status.revision->number},
                              {"deployed", model::format_time(status.revision->deployed)},
                              {"started_afresh", Json::array(status.started_afresh)},
                              {"streams", Json::array(status.inlets->all(), stream_view)},
                              {"clock", time_or_null(totals.clock)},
                              {"events", totals.events},
                              {"matches", totals.matches},
                              {"rejected", totals.rejected},
                              {"kb_requests", totals.kb_requests},
                              {"kb_rows", totals.kb_rows}};
  if (is_whole) members.emplace_back("definition", as_json(status.revision->definition));
  return Json::object(members);
}

Json throughput_view(const Activity& activity) {
  const auto view = [](const Activity::Second& second) {
    return Json::object(
        {{"time", model::format_time(second.time)}, {"events", second.events}, {"matches", second.matches}});
  };
  return Json::object({{"seconds", Json::array(activity.seconds(), view)}});
}

Json log_view(const Activity& activity) {
  const auto note = [](const Activity::Note& each) {
    return Json::object({{"time", model::format_time(each.time)}, {"text", each.text}});
  };
  const auto reject = [](const model::Reject& each) {
    return Json::object(
        {{"source", each.source}, {"line", each.line}, {"reason", each.reason}, {"record", each.record}});
  };
  return Json::object(
      {{"notes", Json::array(activity.notes(), note)}, {"rejects", Json::array(activity.rejects(), reject)}});
}

Json findings_view(const std::vector<Finding>& findings) { return Json::array(findings, finding_view); }

Json receipt_view(const Receipt& receipt) {
  return Json::object({{"events", receipt.events},
                       {"programs", Json::array(receipt.programs)},
                       {"skipped", Json::array(receipt.skipped)}});
}

Json offer_view(const Offer& offer) {
  return Json::object({{"resources", Json::array(offer.resources)},
                       {"default_graph", offer.has_default_graph},
                       {"services", Json::array(offer.services)},
                       {"inputs", Json::array(offer.inputs)},
                       {"outputs", Json::array(offer.outputs)}});
}

}  // namespace semcep::server
