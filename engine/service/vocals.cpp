#include "engine/service/vocals.h"

#include <fmt/format.h>

#include "engine/json_text.h"
#include "engine/service/inlets.h"
#include "patterns/syntax/reader.h"

namespace semcep::engine::service {
namespace {

using federation::PushLevel;

constexpr std::string_view kPrefixes = R"(@prefix dcat: <http://www.w3.org/ns/dcat#> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix semcep: <urn:semcep:> .
@prefix vocals: <http://w3id.org/rsp/vocals#> .
@prefix vprov: <http://w3id.org/rsp/vocals-prov#> .
@prefix vsd: <http://w3id.org/rsp/vocals-sd#> .
)";

// A string of JSON is one of Turtle too.
std::string literal(std::string_view text) { return Json(text).text; }

std::string statement(const std::string& subject, const std::vector<std::string>& parts) {
  return fmt::format("\n{} {} .\n", subject, fmt::join(parts, " ;\n  "));
}

std::string iri_of(const InputStream& stream, std::string_view rest = {}) {
  return fmt::format("<streams/{}{}>", percent_encoded(stream.schema.name), rest);
}

std::string describe_stream(const InputStream& stream) {
  std::vector<std::string> parts{stream.graphs ? "a vocals:Stream, vocals:RDFStream" : "a vocals:Stream",
                                 "dct:title " + literal(stream.schema.name), "vsd:publishedBy <#service>"};
  for (const model::Attribute& attribute : stream.schema.attributes) {
    if (attribute.name.empty()) continue;  // it carries the graph
    const std::size_t column = &attribute - stream.schema.attributes.data();
    parts.push_back(fmt::format("semcep:attribute [ semcep:index {} ; dct:title {} ; semcep:type \"{}\"{} ]",
                                column + 1, literal(attribute.name),
                                patterns::syntax::type_name(attribute.type),
                                column == stream.schema.time_attribute ? " ; a semcep:EventTime" : ""));
  }
  parts.push_back(fmt::format(
      "vocals:hasEndpoint [ a vocals:StreamEndpoint ;\n    dcat:accessURL {} ;\n    dct:format \"{}\" ]",
      iri_of(stream, "/subscription"), federation::kMediaType));
  return statement(iri_of(stream), parts);
}

}  // namespace

std::string describe(const Publications& publications) {
  std::vector<std::string> descriptor{"a vocals:StreamDescriptor"};
  const PushLevel accepts = publications.accepts();
  std::vector<std::string> service{accepts == PushLevel::kNone
                                       ? "a vsd:PublishingService"
                                       : "a vsd:PublishingService, vsd:ProcessingService"};
  std::string rest;
  for (const Publications::Publication& each : publications.all()) {
    descriptor.push_back("dcat:dataset " + iri_of(each.stream));
    service.push_back("vsd:availableStream " + iri_of(each.stream));
    rest += describe_stream(each.stream);
  }
  const auto add_feature = [&](const std::string& feature, const std::string& operators) {
    service.push_back("vsd:hasFeature " + feature);
    rest += statement(feature, {"a vsd:RDFStreamingFeature", "semcep:runs " + operators});
  };
  if (accepts >= PushLevel::kFilters) add_feature("semcep:PushedFilters", "vprov:S2SOperator");
  if (accepts == PushLevel::kStatements) {
    add_feature("semcep:PushedStatements",
                "vprov:S2SOperator, vprov:S2ROperator, vprov:R2ROperator, vprov:R2SOperator");
  }
  for (const Publications::File& file : publications.files()) {
    service.push_back(fmt::format("vsd:availableGraph [ {}semcep:sha256 \"{}\" ]",
                                  file.name.empty() ? "" : "dct:title " + literal(file.name) + " ; ",
                                  file.digest));
  }
  return std::string(kPrefixes) + statement("<>", descriptor) + statement("<#service>", service) + rest;
}

}  // namespace semcep::engine::service
