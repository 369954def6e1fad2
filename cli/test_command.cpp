#include <cstdlib>
#include <memory>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "engine/testing/judge.h"
#include "model/byte_reader.h"
#include "model/diagnostic.h"

namespace semcep::cli {
namespace {

namespace testing = engine::testing;

struct TestCall {
  std::vector<std::string> places;
  std::string extra;
  std::optional<model::Duration> timeout = model::parse_duration("20s");
};

testing::TestOptions options_of(const TestCall& call) {
  std::optional<testing::Arguments> extra = testing::split_words(call.extra);
  if (!extra) throw model::UsageError("--with has a quote that is not closed");
  if (call.timeout == 0) throw model::UsageError("--timeout must be above zero");
  return {std::move(*extra), *call.timeout};
}

void test(const TestCall& call) {
  const testing::TestOptions options = options_of(call);
  const std::vector<testing::Case> cases = testing::read_cases(call.places);
  const std::atomic<bool>& stop = stop_on_signals();
  std::size_t failed = 0;
  try {
    for (const testing::Case& each : cases) {
      const std::vector<std::string> faults = testing::judge(each, options, stop);
      if (faults.empty()) continue;
      ++failed;
      print(fmt::format("{}:\n  {}\n", each.path, fmt::join(faults, "\n  ")));
    }
  } catch (const model::Stopped&) {
    throw model::DataError("interrupted before every case had run");
  }
  print(fmt::format("{} passed, {} failed\n", cases.size() - failed, failed));
  if (failed > 0) std::exit(EXIT_FAILURE);  // an error would be printed after the summary
}

}  // namespace

void add_test(Command root) {
  auto call = std::make_shared<TestCall>();
  Command command = root.subcommand("test", "Run .case files and judge their output");
  command.option({"FILE_OR_FOLDER", " ", "A .case file, or a folder to search for them"}, call->places)
      .required();
  command.option({"--with", "FLAGS", "Add these to a case's last command, if it is a 'run'"}, call->extra);
  command.duration({"--timeout", "DURATION", "The time that each command may take (default: 20s)"},
                   call->timeout);
  command.examples(
      "  semcep test rally.case\n"
      "  semcep test cases --with '--plan single --threads 2'");
  command.action([call] { test(*call); });
}

}  // namespace semcep::cli
