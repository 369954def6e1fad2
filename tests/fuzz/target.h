// What the fuzz targets share. Each defines `fuzz`, which may throw or abort only for a fault of ours.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace semcep::tests {

// `input` ends where its memory does, so that ASan sees a read past it.
void fuzz(std::string_view input);

inline void require(bool holds, std::string_view promise) {
  if (!holds) throw std::logic_error("broken promise: " + std::string(promise));
}

}  // namespace semcep::tests
