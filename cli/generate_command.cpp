#include <filesystem>
#include <memory>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "engine/market.h"
#include "model/diagnostic.h"
#include "model/output_file.h"
#include "model/text.h"

namespace semcep::cli {
namespace {

struct GenerateCall {
  engine::MarketOptions market;
  std::string folder;
  std::string keys = "uniform";
  std::string format = "csv";
};

engine::TextWriter writer_to(const std::string& path) {
  return
      [file = std::make_shared<model::OutputFile>(path)](std::string_view text) { return file->write(text); };
}

void generate(GenerateCall& call) {
  call.market.zipf = call.keys == "zipf";
  call.market.json_lines = call.format == "jsonl";
  const engine::Market market(call.market);
  if (call.folder == "-") return market.write_ticks(writer_to("-"));

  const std::filesystem::path folder = call.folder;
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw model::DataError(fmt::format("cannot make the folder {}: {}", call.folder, error.message()));
  const std::string knowledge = folder / "companies.ttl";
  const std::string ticks = folder / ("ticks." + call.format);
  market.write_knowledge(writer_to(knowledge));
  market.write_ticks(writer_to(ticks));
  tell(fmt::format("wrote {} to {} and {} to {}\n",
                   model::counted(call.market.companies, "company", "companies"), knowledge,
                   model::counted(call.market.ticks, "tick"), ticks));
}

}  // namespace

void add_generate(Command root) {
  auto call = std::make_shared<GenerateCall>();
  Command command = root.subcommand("generate", "Write a seeded stock market: knowledge and ticks");
  command.option({"FOLDER", " ", "Gets companies.ttl and the ticks; - prints the ticks alone"}, call->folder)
      .required();
  command.count({"--companies", "N", "Default: 500"}, call->market.companies, 1);
  command.count({"--ticks", "N", "One for each millisecond (default: 100k)"}, call->market.ticks);
  command.count({"--seed", "N", "The same seed gives the same files (default: 1)"}, call->market.seed);
  command.option({"--keys", "uniform|zipf", "How ticks spread over companies (default: uniform)"}, call->keys)
      .one_of({"uniform", "zipf"});
  command.count({"--shift", "N", "After N ticks, change to Zipf keys that favour the last companies"},
                call->market.shift);
  command.option({"--format", "csv|jsonl", "Of the ticks (default: csv)"}, call->format)
      .one_of({"csv", "jsonl"});
  command.examples(
      "  semcep generate market --companies 500 --ticks 10M --keys zipf\n"
      "  semcep generate - --ticks 100M | semcep run star.cep --input - --kb market/companies.ttl");
  command.action([call] { generate(*call); });
}

}  // namespace semcep::cli
