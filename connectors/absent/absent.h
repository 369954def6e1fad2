// The sources of this folder stand in for connectors that a build leaves out.
#pragma once

#include <string>

#include "connectors/url.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {

[[noreturn]] inline void refuse_absent(const std::string& verb, const Url& url, const std::string& connector,
                                       const std::string& option) {
  throw model::UsageError(
      "cannot " + verb + " " + model::printable(url.shown) + ": this semcep was built without " + connector,
      "build it with -D" + option + "=ON");
}

}  // namespace semcep::connectors
