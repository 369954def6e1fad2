#include "server/router.h"

#include "server/views.h"

namespace semcep::server {
namespace {

using engine::service::Refusal;

constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

// None if the path is not the route's.
std::optional<std::vector<std::string>> arguments_for(const Route& route,
                                                      const std::vector<std::string>& path) {
  const std::vector<std::string> pattern = segments_of(route.path);
  if (pattern.size() != path.size()) return std::nullopt;
  std::vector<std::string> arguments;
  for (std::size_t at = 0; at < path.size(); ++at) {
    if (pattern[at].starts_with('{')) {
      arguments.push_back(path[at]);
    } else if (pattern[at] != path[at]) {
      return std::nullopt;
    }
  }
  return arguments;
}

Response route(const Request& request, const Guard& guard, Site& site) {
  guard.check_origin(request);
  const std::vector<std::string> path = segments_of(request.path);
  std::string allowed;
  for (const Route& route : routes()) {
    std::optional<std::vector<std::string>> arguments = arguments_for(route, path);
    if (!arguments) continue;
    allowed.append(allowed.empty() ? "" : ", ").append(route.method);
    if (route.method != (request.method == "HEAD" ? "GET" : request.method)) continue;
    if (route.needs_token) guard.check_token(request);
    return route.answer({site, request, std::move(*arguments)});
  }
  if (allowed.empty())
    throw HttpError(404, "there is nothing at " + model::printable(request.path),
                    "/v1/openapi.json lists the routes");
  Response response = error_response(HttpError(405, "this route takes " + allowed));
  response.headers.emplace_back("Allow", allowed);
  return response;
}

int status_of(Refusal::Kind kind) {
  switch (kind) {
    case Refusal::Kind::kMalformed: return 400;
    case Refusal::Kind::kUnknown: return 404;
    case Refusal::Kind::kConflict: return 409;
    case Refusal::Kind::kGone: return 410;
    case Refusal::Kind::kUnfit: return 422;
    case Refusal::Kind::kFull: return 429;
    case Refusal::Kind::kStopping: break;
  }
  return 503;
}

Response response_to(const Refusal& refusal) {
  engine::JsonMembers more;
  if (refusal.line) more.emplace_back("line", *refusal.line);
  if (!refusal.findings.empty()) more.emplace_back("diagnostics", findings_view(refusal.findings));
  return error_response(HttpError(status_of(refusal.kind), refusal.what(), refusal.hint), std::move(more));
}

}  // namespace

Response respond(const Request& request, const Guard& guard, Site& site) {
  Response response;
  try {
    response = route(request, guard, site);
  } catch (const HttpError& error) {
    response = error_response(error);
  } catch (const Refusal& refusal) {
    response = response_to(refusal);
  } catch (const std::exception& failure) {
    response = error_response(HttpError(500, failure.what()));
  }
  ++site.responses.at(response.status);
  response.headers.insert(response.headers.end(), {{"Content-Security-Policy", kContentPolicy},
                                                   {"X-Content-Type-Options", "nosniff"},
                                                   {"Cross-Origin-Resource-Policy", "same-origin"},
                                                   {"Cache-Control", "no-store"}});
  return response;
}

}  // namespace semcep::server
