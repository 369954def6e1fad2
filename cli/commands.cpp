#include "cli/commands.h"

namespace semcep::cli {

void add_commands(Command root) {
  add_run(root);
  add_serve(root);
  add_explain(root);
  add_check(root);
  add_compare(root);
  add_test(root);
  add_why(root);
  add_learn(root);
  add_infer(root);
  add_kb(root);
  add_generate(root);
  root.examples(
      "  semcep infer ticks.csv\n"
      "  semcep check rally.cep\n"
      "  semcep run rally.cep --input ticks.csv --kb companies.ttl\n"
      "  semcep serve --demo\n"
      "  semcep kb load companies.store companies.ttl\n"
      "  semcep generate market --ticks 1M\n"
      "\n"
      "'semcep COMMAND --help' describes a command.\n"
      "Exit status: 0; 1 for bad data or a failed source; 2 for a wrong call or a wrong program.");
}

}  // namespace semcep::cli
