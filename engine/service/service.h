// Runs several programs at once, and lets them be deployed, fed and watched while they run.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "engine/service/posting.h"

namespace semcep::engine::service {

// Any thread may use it. What it turns down throws Refusal; a state folder that fails throws
// model::DataError.
class Service {
 public:
  // Starts the programs of the command line and of the state folder, and does not wait for their knowledge.
  // Throws model::Error.
  explicit Service(ServiceOptions options);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() { stop(); }

  // By name. They must not outlive the service.
  [[nodiscard]] std::vector<std::shared_ptr<Deployment>> programs() const;
  [[nodiscard]] std::shared_ptr<Deployment> program(const std::string& name) const;
  [[nodiscard]] Offer offer() const { return commons_.setup.offer(); }

  [[nodiscard]] Publications& publications() { return commons_.publications; }

  // As it would be deployed. The program from the command line whose text it is may name its own files.
  [[nodiscard]] Checked check(Definition definition) const;
  // True if it is new.
  bool deploy(const std::string& name, const Definition& definition);
  void remove(const std::string& name);

  // To every program that has the stream, or to one.
  Receipt post(const std::string& stream, std::string_view payload);
  Receipt post(const std::string& name, const std::string& stream, std::string_view payload);

  // As JSON.
  [[nodiscard]] std::string why(const std::string& name, const std::string& match);

  // Each program takes a checkpoint, and each subscriber gets what is left.
  void stop();

 private:
  void publish(const std::map<std::string, Revision>& given);
  void resume_all(std::map<std::string, Revision> given);
  // Also one whose first revision is still starting. Null if there is none.
  [[nodiscard]] std::shared_ptr<Deployment> find(const std::string& name) const;
  [[nodiscard]] std::shared_ptr<Deployment> find_or_add(const std::string& name);
  void forget(const std::shared_ptr<Deployment>& deployment);

  Commons commons_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Deployment>> deployments_;
  std::atomic<bool> is_stopping_ = false;
  std::timed_mutex explaining_;  // each opens the knowledge anew
};

}  // namespace semcep::engine::service
