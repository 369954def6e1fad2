#include "server/routes.h"

#include <algorithm>

#include "engine/service/vocals.h"
#include "server/assets.h"
#include "server/views.h"

namespace semcep::server {
namespace {

using engine::Json;
using namespace engine::service;

constexpr std::size_t kLongestDefinition = std::size_t{1} << 20;

Response asset(const std::string& path) {
  static const std::map<std::string_view, const char*> types{{".html", "text/html; charset=utf-8"},
                                                             {".css", "text/css; charset=utf-8"},
                                                             {".js", "text/javascript; charset=utf-8"},
                                                             {".svg", "image/svg+xml"},
                                                             {".json", "application/json"}};
  const auto found = std::ranges::find(assets(), path, &Asset::path);
  if (found == assets().end()) throw HttpError(404, "the page has no such file");
  return {.type = types.at(found->path.substr(found->path.rfind('.'))), .body = std::string(found->content)};
}

Definition definition_in(const Request& request) {
  std::string body = request.read_body(kLongestDefinition);
  // No program starts with a brace, so a forgotten Content-Type does no harm.
  if (model::trimmed(body).starts_with('{') ||
      model::lowered(request.header("content-type")).starts_with("application/json"))
    return parse_definition(body);
  return {std::move(body)};
}

std::shared_ptr<Deployment> program_of(const Call& call) {
  return call.site.service.program(call.arguments[0]);
}

Response health(const Call& call) {
  const auto has_failed = [](const auto& program) { return program->status().state == State::kFailed; };
  const bool is_degraded = std::ranges::any_of(call.site.service.programs(), has_failed);
  return json_response(Json::object({{"status", is_degraded ? "degraded" : "ok"}}));
}

Response metrics(const Call& call) {
  return {.type = "text/plain; version=0.0.4; charset=utf-8",
          .body = metrics_of(call.site.service, call.site.subscribers, call.site.responses)};
}

Response resources(const Call& call) { return json_response(offer_view(call.site.service.offer())); }

Response check(const Call& call) {
  const Checked checked = call.site.service.check(definition_in(call.request));
  return json_response(Json::object(
      {{"valid", checked.first_error() == nullptr}, {"diagnostics", findings_view(checked.findings)}}));
}

Response list_programs(const Call& call) {
  std::vector<Json> views;
  for (const std::shared_ptr<Deployment>& program : call.site.service.programs()) {
    if (Json view = program_view(*program, false); !view.is_null()) views.push_back(std::move(view));
  }
  return json_response(Json::object({{"programs", Json::array(views)}}));
}

Response get_program(const Call& call) {
  const Json view = program_view(*program_of(call), true);
  if (view.is_null()) throw HttpError(404, "the program has just been removed");
  return json_response(view);
}

Response put_program(const Call& call) {
  const bool is_new = call.site.service.deploy(call.arguments[0], definition_in(call.request));
  Response response = get_program(call);
  if (is_new) response.status = 201;
  return response;
}

Response delete_program(const Call& call) {
  call.site.service.remove(call.arguments[0]);
  return {204};
}

Response post_events(const Call& call) {
  const std::string payload = call.request.read_body(call.site.max_body);
  const std::vector<std::string>& names = call.arguments;
  Service& service = call.site.service;
  return json_response(receipt_view(names.size() == 1 ? service.post(names[0], payload)
                                                      : service.post(names[0], names[1], payload)),
                       202);
}

Response matches(const Call& call) {
  return subscribe(call.request, program_of(call), call.site.subscribers);
}
Response streams(const Call& call) {
  return {.type = "text/turtle; charset=utf-8", .body = describe(call.site.service.publications())};
}
Response feed(const Call& call) {
  const std::string request = call.request.read_body(call.site.max_body);
  return subscribe(call.site.service.publications(), call.arguments[0], request, call.site.subscribers);
}
Response why(const Call& call) {
  return json_response(Json::raw(call.site.service.why(call.arguments[0], call.arguments[1])));
}
Response plan(const Call& call) { return json_response(Json::raw(program_of(call)->plan())); }
Response throughput(const Call& call) {
  return json_response(throughput_view(program_of(call)->history().activity));
}
Response show_log(const Call& call) { return json_response(log_view(program_of(call)->history().activity)); }

Response page(const Call& /*call*/) { return asset("page/index.html"); }
Response page_file(const Call& call) { return asset("page/" + call.arguments[0]); }
Response description(const Call& /*call*/) { return asset("openapi.json"); }

constexpr Route kRoutes[] = {
    {"GET", "/", page, false},
    {"GET", "/page/{file}", page_file, false},
    {"GET", "/v1/openapi.json", description, false},
    {"GET", "/v1/health", health, false},
    {"GET", "/v1/metrics", metrics},
    {"GET", "/v1/resources", resources},
    {"POST", "/v1/check", check},
    {"GET", "/v1/programs", list_programs},
    {"GET", "/v1/programs/{program}", get_program},
    {"PUT", "/v1/programs/{program}", put_program},
    {"DELETE", "/v1/programs/{program}", delete_program},
    {"GET", "/v1/streams", streams},
    {"POST", "/v1/streams/{stream}/events", post_events},
    {"POST", "/v1/streams/{stream}/subscription", feed},
    {"POST", "/v1/programs/{program}/streams/{stream}/events", post_events},
    {"GET", "/v1/programs/{program}/matches", matches},
    {"GET", "/v1/programs/{program}/matches/{match}/why", why},
    {"GET", "/v1/programs/{program}/plan", plan},
    {"GET", "/v1/programs/{program}/throughput", throughput},
    {"GET", "/v1/programs/{program}/log", show_log},
};

}  // namespace

std::span<const Route> routes() { return kRoutes; }

}  // namespace semcep::server
