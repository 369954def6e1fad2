#include <chrono>
#include <memory>

#include <fmt/core.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "engine/stores.h"
#include "model/text.h"

namespace semcep::cli {
namespace {

using Clock = std::chrono::steady_clock;

void tell_of_waiting() { tell("waiting for another load or update of the store to end"); }

engine::StoreLoad::Result load_with_progress(engine::StoreLoad call) {
  ProgressLine line;
  if (can_show_progress()) call.report = [&](const engine::RunProgress& now) { line.show(now); };
  call.stop = &stop_on_signals();
  call.before_waiting = tell_of_waiting;
  return engine::load_store(call);
}

void load(const engine::StoreLoad& call) {
  const Clock::time_point start = Clock::now();
  const engine::StoreLoad::Result result = load_with_progress(call);
  for (const std::string& place : result.first_skips) tell("warning: " + place);
  if (call.lenient) tell("skipped " + model::counted(result.skipped, "bad line"));
  tell(fmt::format("read {} in {:.2f} s; {} holds {}, {} of them new",
                   model::counted(result.statements, "statement"),
                   std::chrono::duration<double>(Clock::now() - start).count(), call.store,
                   model::counted(result.triples, "triple"), model::with_thousands(result.added)));
}

void add_load(Command kb) {
  auto call = std::make_shared<engine::StoreLoad>();
  Command command = kb.subcommand("load", "Add RDF files to a store: all of them, or on a failure none");
  command.option({"STORE", " ", "A folder; it is made if need be"}, call->store).required();
  command
      .option({"FILE", " ",
               ".ttl, .trig, .nt, .nq or RDF/XML, perhaps with .gz, .bz2 or .zst; - is standard input"},
              call->files)
      .required();
  command
      .option({"--syntax", "SYNTAX", "turtle, trig, ntriples, nquads or rdfxml; default: by extension"},
              call->syntax)
      .one_of(engine::rdf_syntaxes());
  command.flag("--lenient", call->lenient, "Skip bad lines of N-Triples, N-Quads and Turtle, and count them");
  command.examples(
      "  semcep kb load companies.store companies.ttl places.nt.gz\n"
      "  xzcat dump.nq.xz | semcep kb load companies.store - --syntax nquads");
  command.action([call] { load(*call); });
}

void add_query(Command kb) {
  struct Call {
    std::string store;
    std::string query;
    std::string format = isatty(STDOUT_FILENO) != 0 ? "table" : "json";
  };
  auto call = std::make_shared<Call>();
  Command command = kb.subcommand("query", "Answer a SPARQL query");
  command.option({"STORE", " ", "A store or an RDF dump"}, call->store).required();
  command.option({"QUERY", " ", "The query, or @FILE"}, call->query).required();
  command
      .option({"--format", "FORMAT", "table, json, xml, csv or tsv; default: table on a terminal, else json"},
              call->format)
      .one_of(engine::query_formats());
  command.examples(
      "  semcep kb query companies.store 'SELECT * { ?s a ?class } LIMIT 10'\n"
      "  semcep kb query companies.ttl @sectors.rq --format csv");
  command.action([call] { print(engine::query_store(call->store, call->query, call->format)); });
}

void add_update(Command kb) {
  struct Call {
    std::string store;
    std::string update;
  };
  auto call = std::make_shared<Call>();
  Command command = kb.subcommand("update", "Apply a SPARQL update: all of it, or on a failure none");
  command.option({"STORE", " ", "A store"}, call->store).required();
  command.option({"UPDATE", " ", "The update, or @FILE"}, call->update).required();
  command.examples(
      "  semcep kb update companies.store 'INSERT DATA { <urn:opel> rdfs:label \"Opel\" }'\n"
      "  semcep kb update companies.store @merger.ru");
  command.action([call] {
    const engine::StoreChange change = engine::update_store(call->store, call->update, tell_of_waiting);
    tell(fmt::format("inserted {} and deleted {}; {} holds {}", model::counted(change.inserted, "statement"),
                     model::with_thousands(change.deleted), call->store,
                     model::counted(change.triples, "triple")));
  });
}

void add_dump(Command kb) {
  struct Call {
    std::string store;
    std::string format = "nquads";
  };
  auto call = std::make_shared<Call>();
  Command command = kb.subcommand("dump", "Write a store's content to standard output");
  command.option({"STORE", " ", "A store"}, call->store).required();
  command
      .option({"--format", "FORMAT",
               "nquads or trig; ntriples or turtle, which merge the graphs; default: nquads"},
              call->format)
      .one_of(engine::dump_syntaxes());
  command.examples("  semcep kb dump companies.store | gzip > companies.nq.gz");
  command.action([call] { engine::dump_store(call->store, call->format, print); });
}

void add_info(Command kb) {
  struct Call {
    std::string store;
    std::string format = "table";
  };
  auto call = std::make_shared<Call>();
  Command command = kb.subcommand("info", "Show what a store holds");
  command.option({"STORE", " ", "A store"}, call->store).required();
  command.option({"--format", "FORMAT", "table or json; default: table"}, call->format)
      .one_of({"table", "json"});
  command.examples("  semcep kb info companies.store");
  command.action([call] {
    print(call->format == "json" ? engine::store_info_as_json(call->store)
                                 : engine::store_info_as_table(call->store));
  });
}

}  // namespace

void add_kb(Command root) {
  Command kb = root.subcommand("kb", "Manage a store of knowledge");
  add_load(kb);
  add_query(kb);
  add_update(kb);
  add_dump(kb);
  add_info(kb);
  kb.examples(
      "  semcep kb load companies.store companies.ttl\n"
      "  semcep kb query companies.store 'SELECT * { ?s ?p ?o } LIMIT 10'\n"
      "  semcep kb info companies.store");
}

}  // namespace semcep::cli
