// Each command adds itself to the command line and runs in its callback. It fails by throwing model::Error.
#pragma once

#include "cli/command.h"

namespace semcep::cli {

void add_commands(Command root);  // all of those below

void add_run(Command root);
void add_serve(Command root);
void add_explain(Command root);
void add_check(Command root);
void add_compare(Command root);
void add_test(Command root);
void add_why(Command root);
void add_learn(Command root);
void add_infer(Command root);
void add_kb(Command root);
void add_generate(Command root);

// `--kb` and `--param`, for the commands that read a program.
void add_program_options(Command command, std::vector<std::string>& knowledge,
                         std::map<std::string, std::string>& params);

}  // namespace semcep::cli
