#pragma once

#include <atomic>
#include <cerrno>

#include "engine/embed/arrow_abi.h"

namespace semcep::python {

// Passes on the batches of an Arrow stream, and fails once `stop` is set. It borrows both.
class StoppableStream : public ArrowArrayStream {
 public:
  StoppableStream(ArrowArrayStream& inner, const std::atomic<bool>& stop)
      : ArrowArrayStream{}, inner_(inner), stop_(stop) {
    get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
      return of(self).inner_.get_schema(&of(self).inner_, out);
    };
    get_next = [](ArrowArrayStream* self, ArrowArray* out) {
      return of(self).stop_ ? ECANCELED : of(self).inner_.get_next(&of(self).inner_, out);
    };
    get_last_error = [](ArrowArrayStream* self) {
      return of(self).stop_ ? "the engine was stopped" : of(self).inner_.get_last_error(&of(self).inner_);
    };
    if (inner.release != nullptr) release = [](ArrowArrayStream* self) { self->release = nullptr; };
  }

 private:
  static StoppableStream& of(ArrowArrayStream* self) { return static_cast<StoppableStream&>(*self); }

  ArrowArrayStream& inner_;
  const std::atomic<bool>& stop_;
};

}  // namespace semcep::python
