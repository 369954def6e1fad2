#include "engine/service/service.h"

#include <algorithm>
#include <set>

#include "engine/service/recall.h"
#include "engine/text_file.h"
#include "model/byte_reader.h"

namespace semcep::engine::service {
namespace {

using Kind = Refusal::Kind;

constexpr std::size_t kMostPrograms = 100;
constexpr std::chrono::seconds kLongestWaitToExplain(10);

Refusal stopping() { return {Kind::kStopping, "the service is stopping"}; }

// A wrong one is a wrong call, as it is for `run`.
std::map<std::string, Revision> read_given(const Setup& setup) {
  std::map<std::string, Revision> given;
  for (const std::string& path : setup.options().programs) {
    const std::string name = std::filesystem::path(path).stem();
    if (!is_program_name(name))
      throw model::UsageError(path + ": a program is named after its file", kNameRule);
    const Revision revision{
        {read_text_file(path, "a program"), setup.options().run.params}, 1, wall_clock(), path};
    const Job job(setup.run_options(name, revision));
    if (!given.emplace(name, revision).second)
      throw model::UsageError("two programs would be named '" + name + "'", "rename one of the files");
  }
  return given;
}

void require_editable(const Deployment& deployment) {
  const std::shared_ptr<const Revision> revision = deployment.status().revision;
  if (!revision || revision->file.empty()) return;
  throw Refusal(Kind::kConflict,
                "'" + deployment.name() + "' was named on the command line, and is changed there",
                "deploy a copy under another name");
}

}  // namespace

Service::Service(ServiceOptions options) : commons_(std::move(options)) {
  std::map<std::string, Revision> given = read_given(commons_.setup);
  publish(given);
  resume_all(std::move(given));
}

// Each as the first program that has it takes it.
void Service::publish(const std::map<std::string, Revision>& given) {
  const ServiceOptions& options = commons_.setup.options();
  if (options.published.empty()) return;
  std::vector<std::pair<std::string, InputStream>> streams;
  std::vector<std::string> names;
  for (const std::string& path : options.programs) {
    const std::string program = std::filesystem::path(path).stem();
    const Checked checked = commons_.setup.check(program, given.at(program));
    if (const Finding* error = checked.first_error())
      throw model::UsageError(path + ": " + error->message, error->hint);
    for (const InputStream& stream : checked.streams) {
      streams.emplace_back(program, stream);
      names.push_back(stream.schema.name);
    }
  }
  std::set<std::string> added;
  for (const std::string& name : options.published) {
    const auto found =
        std::ranges::find_if(streams, [&](const auto& each) { return each.second.goes_by(name); });
    if (found == streams.end()) {
      throw model::UsageError(
          "--publish: no PROGRAM on the command line has the stream '" + model::printable(name) + "'",
          names.empty() ? "name a .cep file that declares it; it needs no other statement"
                        : hint_for_name(name, names, "their streams"));
    }
    const auto& [program, stream] = *found;
    if (added.insert(stream.schema.name).second)
      commons_.publications.add(program, stream, commons_.folder.published(program));
  }
}

void Service::resume_all(std::map<std::string, Revision> given) {
  const std::vector<std::string> stored = commons_.folder.programs();
  for (const std::string& name : stored) {
    if (!given.contains(name)) continue;
    throw model::UsageError(given[name].file + ": a program named '" + name + "' has been deployed over HTTP",
                            "rename the file, or start without it and remove that program");
  }
  for (auto& [name, revision] : given) find_or_add(name)->resume(std::move(revision));
  for (const std::string& name : stored) {
    const std::shared_ptr<Deployment> deployment = find_or_add(name);
    try {
      deployment->resume(commons_.folder.read(name));
    } catch (const model::DataError& damage) {
      deployment->fail({}, damage.what());
    }
  }
}

std::shared_ptr<Deployment> Service::find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = deployments_.find(name);
  return found == deployments_.end() ? nullptr : found->second;
}

std::shared_ptr<Deployment> Service::find_or_add(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (is_stopping_) throw stopping();
  std::shared_ptr<Deployment>& deployment = deployments_[name];
  if (!deployment) deployment = std::make_shared<Deployment>(name, commons_);
  return deployment;
}

void Service::forget(const std::shared_ptr<Deployment>& deployment) {
  const std::lock_guard lock(mutex_);
  std::erase_if(deployments_, [&](const auto& entry) { return entry.second == deployment; });
}

std::vector<std::shared_ptr<Deployment>> Service::programs() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Deployment>> programs;
  for (const auto& [name, deployment] : deployments_) {
    if (deployment->status().revision) programs.push_back(deployment);
  }
  return programs;
}

std::shared_ptr<Deployment> Service::program(const std::string& name) const {
  std::vector<std::string> names;
  for (const std::shared_ptr<Deployment>& each : programs()) {
    if (each->name() == name) return each;
    names.push_back(each->name());
  }
  throw Refusal(Kind::kUnknown, "there is no program '" + model::printable(name) + "'",
                hint_for_name(name, names, "the programs"));
}

Checked Service::check(Definition definition) const {
  for (const std::shared_ptr<Deployment>& each : programs()) {
    const std::shared_ptr<const Revision> given = each->status().revision;
    if (given && !given->file.empty() && as_json(given->definition).text == as_json(definition).text)
      return commons_.setup.check(each->name(), *given);
  }
  return commons_.setup.check("program", {std::move(definition)});
}

bool Service::deploy(const std::string& name, const Definition& definition) {
  if (!is_program_name(name))
    throw Refusal(Kind::kMalformed, "a program cannot be named '" + model::printable(name) + "'", kNameRule);
  if (const auto all = programs();
      all.size() >= kMostPrograms && std::ranges::count(all, name, &Deployment::name) == 0)
    throw Refusal(Kind::kConflict, "the service has 100 programs, and takes no more",
                  "one program may have many statements");
  while (true) {
    const std::shared_ptr<Deployment> deployment = find_or_add(name);
    require_editable(*deployment);
    try {
      if (const auto number = deployment->deploy(definition)) return *number == 1;
    } catch (...) {
      if (deployment->is_closing() && !deployment->status().revision) forget(deployment);
      throw;
    }
    // Another request is removing it, or has failed to make it, and forgets it next.
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void Service::remove(const std::string& name) {
  std::shared_ptr<Deployment> deployment = find(name);
  if (!deployment) deployment = program(name);
  require_editable(*deployment);
  try {
    deployment->remove();
  } catch (...) {
    forget(deployment);
    throw;
  }
  forget(deployment);
}

Receipt Service::post(const std::string& stream, std::string_view payload) {
  if (is_stopping_) throw stopping();
  return post_events(programs(), stream, payload, commons_);
}

Receipt Service::post(const std::string& name, const std::string& stream, std::string_view payload) {
  if (is_stopping_) throw stopping();
  const std::shared_ptr<Deployment> deployment = program(name);
  if (const Deployment::Status status = deployment->status(); status.state == State::kFailed)
    throw Refusal(Kind::kConflict, "'" + name + "' has failed: " + status.error, "deploy it again");
  return post_events({&deployment, 1}, stream, payload, commons_);
}

std::string Service::why(const std::string& name, const std::string& match) {
  const std::shared_ptr<Deployment> deployment = program(name);
  const std::shared_ptr<const KeptMatch> kept = deployment->history().matches.find(match);
  if (!kept) throw Refusal(Kind::kUnknown, "'" + model::printable(match) + "' is none of the recent matches");
  const std::unique_lock lock(explaining_, kLongestWaitToExplain);
  if (!lock) throw Refusal(Kind::kFull, "another match is being explained");
  RunOptions options = commons_.setup.run_options(name, *kept->revision);
  options.kb_on_error = "stop";
  options.stop = &is_stopping_;
  try {
    return recall(*kept, deployment->history().events, options);
  } catch (const model::Stopped&) {
    throw stopping();
  } catch (const model::Error& failure) {
    throw refusal_for(Kind::kConflict, failure.what());
  }
}

void Service::stop() {
  std::map<std::string, std::shared_ptr<Deployment>> all;
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    all = deployments_;
  }
  for (const auto& [name, deployment] : all) deployment->ask_to_close();
  for (const auto& [name, deployment] : all) deployment->close();
  commons_.publications.close();
}

}  // namespace semcep::engine::service
