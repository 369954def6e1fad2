// A generated market that trades for as long as the service runs, and a program that watches it.
#pragma once

#include <thread>

#include "engine/service/service.h"

namespace semcep::engine::service {

class Demo {
 public:
  // Writes the market's knowledge to a temporary folder, and offers it as `companies.ttl`. Unless
  // `keeps_state`, the service's state goes there too. Throws model::DataError.
  Demo(ServiceOptions& options, bool keeps_state);
  Demo(const Demo&) = delete;
  Demo& operator=(const Demo&) = delete;
  // It must outlive the service, since it deletes the folder.
  ~Demo();

  // Deploys the program, unless one has its name, and posts ticks until the thread is stopped.
  [[nodiscard]] static std::jthread start(Service& service);

 private:
  std::string folder_;
};

}  // namespace semcep::engine::service
