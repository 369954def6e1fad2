#pragma once

#include "engine/include/semcep/semcep.h"
#include "model/byte_reader.h"
#include "model/diagnostic.h"

namespace semcep::engine {

// Does `work`, and turns the errors of the engine into those of the library.
decltype(auto) with_public_errors(const auto& work) {
  try {
    return work();
  } catch (const model::ProgramError& error) {
    throw ProgramError(error.what());
  } catch (const model::Error& error) {
    if (error.exit_status() == static_cast<int>(model::Error::Cause::kUsage)) throw UsageError(error.what());
    throw DataError(error.what());
  } catch (const model::Stopped&) {
    throw Error("the engine was stopped");
  }
}

}  // namespace semcep::engine
