// Stands in for cli/serve_command.cpp in a build without the server.
#include "cli/commands.h"
#include "model/diagnostic.h"

namespace semcep::cli {

void add_serve(Command root) {
  Command command = root.subcommand("serve", "Not in this build");
  command.ignore_arguments();
  command.action([] {
    throw model::UsageError("cannot serve: this semcep was built without the server",
                            "build it with -DSEMCEP_SERVER=ON");
  });
}

}  // namespace semcep::cli
