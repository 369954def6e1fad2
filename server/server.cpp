#include "server/server.h"

#include <sys/resource.h>

#include "engine/service/demo.h"
#include "server/listener.h"
#include "server/router.h"

namespace semcep::server {
namespace {

// Under the usual 1,024, connections and queues would leave no file for a checkpoint, and programs would
// fail.
void allow_most_open_files() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

void serve(ServerOptions options, const std::atomic<bool>& stop) {
  using engine::service::Demo;
  Address address(options.listen);
  const Guard guard(address, options.token);
  allow_most_open_files();
  std::optional<Demo> demo;
  std::optional<engine::service::Service> service;
  std::optional<Site> site;
  // Bound before any program runs, and gone before what its requests use.
  Listener listener(address);

  if (options.is_demo) demo.emplace(options.service, options.demo_keeps_state);
  site.emplace(service.emplace(options.service), options.max_body);
  const std::jthread market = demo ? Demo::start(*service) : std::jthread();
  options.service.run.notify("semcep: serving on http://" + address.text() + "/");
  listener.serve([&](const Request& request) { return respond(request, guard, *site); }, stop);
  service->stop();
}

}  // namespace semcep::server
