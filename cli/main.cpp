#include "cli/commands.h"

int main(int argc, char** argv) {
  return semcep::cli::run_command_line(argc, argv, semcep::cli::add_commands);
}
