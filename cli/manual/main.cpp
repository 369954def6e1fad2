// Writes the man page and the completions into the current folder. The build runs it.
#include <exception>
#include <iostream>

#include "cli/commands.h"
#include "cli/manual/manual.h"
#include "model/output_file.h"

int main() {
  using namespace semcep::cli;
  using semcep::model::OutputFile;
  try {
    const Outline program = outline_of(add_commands);
    OutputFile("semcep.1").write(man_page(program, SEMCEP_VERSION));
    OutputFile("semcep.bash").write(bash_completion(program));
    OutputFile("_semcep").write(zsh_completion(program));
    OutputFile("semcep.fish").write(fish_completion(program));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
