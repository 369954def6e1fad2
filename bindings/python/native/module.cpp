// semcep._native: the library, with as little as Python needs around it. semcep/_native.pyi has the types.
// This is the only file that sees Python, whose headers are slow to compile.
#include <cmath>
#include <cstring>
#include <mutex>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <semcep/semcep.h>

#include "bindings/python/native/columns.h"
#include "bindings/python/native/inbox.h"
#include "bindings/python/native/stoppable_stream.h"

namespace py = pybind11;

namespace semcep::python {
namespace {

// A message may quote bytes that are no UTF-8.
py::str text_of(std::string_view text) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

py::list texts_of(const std::vector<std::string>& texts) {
  py::list list;
  for (const std::string& text : texts) list.append(text_of(text));
  return list;
}

// No destructor takes the GIL back: when Python is exiting, that ends the thread by unwinding.
void without_gil(auto work) {
  std::exception_ptr failure;
  PyThreadState* const thread = PyEval_SaveThread();
  try {
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  PyEval_RestoreThread(thread);
  if (failure) std::rethrow_exception(failure);
}

void raise(const char* name, const Error& error) {
  PyErr_SetObject(py::module_::import("semcep._errors").attr(name).ptr(), text_of(error.what()).ptr());
}

void translate(std::exception_ptr failure) {
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const ProgramError& error) {
    raise("ProgramError", error);
  } catch (const UsageError& error) {
    raise("UsageError", error);
  } catch (const DataError& error) {
    raise("DataError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

// Makes Python's own objects of values. Its times end at microseconds.
class Objects {
 public:
  py::object of(const Value& value) const {
    return std::visit(*this, static_cast<const Value::variant&>(value));
  }

  py::object operator()(std::monostate) const { return py::none(); }
  py::object operator()(bool truth) const { return py::bool_(truth); }
  py::object operator()(std::int64_t number) const { return py::int_(number); }
  py::object operator()(double number) const { return py::float_(number); }
  py::object operator()(const std::string& text) const { return text_of(text); }
  py::object operator()(Time time) const { return epoch_ + (*this)(time.time_since_epoch()); }
  py::object operator()(Duration span) const {
    return microsecond_ * py::int_(std::chrono::floor<std::chrono::microseconds>(span).count());
  }
  py::object operator()(const Array& array) const {
    py::list list;
    for (const Value& item : array) list.append(of(item));
    return list;
  }
  py::object operator()(const Object& object) const {
    py::dict dict;
    for (const Member& member : object) dict[text_of(member.name)] = of(member.value);
    return dict;
  }

 private:
  py::module_ times_ = py::module_::import("semcep._times");
  py::object epoch_ = times_.attr("EPOCH");
  py::object microsecond_ = times_.attr("MICROSECOND");
};

py::list dicts_of(const Matches& matches, std::size_t begin, std::size_t end) {
  const Objects objects;
  const py::str event("event");
  const py::str time("time");
  const py::str start("start");
  std::map<const Output*, std::vector<py::str>> names;  // of the columns, and then of the output
  py::list dicts;
  for (std::size_t index = begin; index < std::min(end, matches.rows().size()); ++index) {
    const Matches::Row& row = matches.rows()[index];
    std::vector<py::str>& keys = names[row.output];
    if (keys.empty()) {
      for (const std::string& column : row.output->columns) keys.push_back(text_of(column));
      keys.push_back(text_of(row.output->name));
    }
    py::dict dict;
    dict[event] = keys.back();
    dict[time] = objects(row.time);
    if (row.output->has_start) dict[start] = objects(row.start);
    for (std::size_t column = 0; column + 1 < keys.size(); ++column)
      dict[keys[column]] = objects.of(matches.value(row, column));
    dicts.append(dict);
  }
  return dicts;
}

py::list tuples_of(const std::vector<ArrowLayout>& layouts) {
  py::list tuples;
  for (const ArrowLayout& layout : layouts) {
    py::list buffers;
    for (const std::string& buffer : layout.buffers) buffers.append(py::bytes(buffer));
    tuples.append(py::make_tuple(text_of(layout.name), layout.type, layout.length, buffers,
                                 tuples_of(layout.children)));
  }
  return tuples;
}

py::tuple tuple_of(const Stats& stats) {
  return py::make_tuple(stats.events, stats.matches, stats.pending, stats.rejected, stats.kb_requests,
                        stats.kb_rows);
}

// Arrow's validity, 64-bit offsets and data for a NumPy array of objects, several times as fast as pyarrow
// makes them. None unless each is a string, None or NaN.
py::object string_buffers(const py::buffer& array) {
  constexpr py::ssize_t kAhead = 16;
  const py::buffer_info view = array.request();
  if (view.format != "O" || view.ndim != 1) return py::none();
  const auto item_at = [&](py::ssize_t row) {
    return *reinterpret_cast<PyObject* const*>(static_cast<const char*>(view.ptr) + row * view.strides[0]);
  };
  std::string validity((view.size + 7) / 8, '\0');
  const py::bytes offsets(nullptr, (view.size + 1) * sizeof(std::int64_t));
  char* const offset_bytes = PyBytes_AS_STRING(offsets.ptr());
  std::string data;
  for (py::ssize_t row = 0;; ++row) {
    const std::int64_t offset = std::ssize(data);
    std::memcpy(offset_bytes + row * sizeof offset, &offset, sizeof offset);
    if (row == view.size) return py::make_tuple(py::bytes(validity), offsets, py::bytes(data));
    if (row + kAhead < view.size) __builtin_prefetch(item_at(row + kAhead));
    PyObject* const item = item_at(row);
    if (item != nullptr && PyUnicode_Check(item)) {
      py::ssize_t size = 0;
      const char* const text = PyUnicode_AsUTF8AndSize(item, &size);
      if (text == nullptr) throw py::error_already_set();
      data.append(text, size);
      validity[row / 8] = static_cast<char>(validity[row / 8] | 1 << row % 8);
    } else if (item != Py_None &&
               (item == nullptr || !PyFloat_Check(item) || !std::isnan(PyFloat_AS_DOUBLE(item)))) {
      return py::none();
    }
  }
}

struct Settings {
  Options options;
  bool skips_rejects = false;
};

// An Engine for any number of threads, which take turns.
class SharedEngine {
 public:
  SharedEngine(const Program& program, Inbox& inbox, const Settings& settings, const std::string& state)
      : stop_(inbox.stop_flag()) {
    without_gil([&] {
      engine_.emplace(program, inbox.match_handler(), inbox.connect(settings.options, settings.skips_rejects),
                      state);
    });
  }

  void use(auto work) {
    without_gil([&] {
      const std::lock_guard lock(mutex_);
      work(*engine_);
    });
  }

  void push_arrow(const std::string& stream, ArrowArrayStream& table) {
    StoppableStream stoppable(table, stop_);
    use([&](Engine& engine) { engine.push_arrow(stream, stoppable); });
  }

 private:
  const std::atomic<bool>& stop_;
  std::mutex mutex_;
  std::optional<Engine> engine_;
};

void define_program(py::module_& module) {
  py::class_<Program>(module, "Program")
      .def(py::init([](const std::optional<std::string>& text, const std::string& path,
                       std::map<std::string, std::string> params, std::vector<std::string> knowledge,
                       std::vector<std::string> emit) {
        const ProgramOptions options{std::move(params), std::move(knowledge), std::move(emit)};
        std::optional<Program> program;
        without_gil(
            [&] { program = text ? Program::compile(*text, options, path) : Program::load(path, options); });
        return *program;
      }))
      .def("inputs",
           [](const Program& program) {
             py::list inputs;
             for (const Input& input : program.inputs()) {
               py::list attributes;
               for (const Attribute& attribute : input.attributes)
                 attributes.append(py::make_tuple(attribute.name, static_cast<int>(attribute.type)));
               inputs.append(py::make_tuple(input.name, attributes, input.is_read));
             }
             return inputs;
           })
      .def("outputs",
           [](const Program& program) {
             py::list outputs;
             for (const Output& output : program.outputs())
               outputs.append(py::make_tuple(output.name, texts_of(output.columns), output.has_start));
             return outputs;
           })
      .def("warnings", [](const Program& program) { return texts_of(program.warnings()); });
}

void define_results(py::module_& module) {
  py::class_<Matches>(module, "Matches")
      .def("__len__", [](const Matches& matches) { return matches.rows().size(); })
      .def("dicts", dicts_of)
      .def("columns", [](const Matches& matches, const std::optional<std::string>& name) {
        std::vector<ArrowLayout> layouts;
        without_gil([&] { layouts = columns_of(matches, name); });
        return tuples_of(layouts);
      });

  py::class_<Inbox>(module, "Inbox")
      .def(py::init([](const Program& program, const std::string& mode) {
        using enum Inbox::Mode;
        return std::make_unique<Inbox>(program, mode == "lines"    ? kLines
                                                : mode == "stream" ? kStream
                                                                   : kCollect);
      }))
      .def("wait",
           [](Inbox& inbox, int milliseconds) {
             without_gil([&] { inbox.wait(std::chrono::milliseconds(milliseconds)); });
           })
      .def("take_matches", &Inbox::take_matches)
      .def("take_lines", [](Inbox& inbox) { return py::bytes(inbox.take_lines()); })
      .def("take_notes", [](Inbox& inbox) { return texts_of(inbox.take_notes()); })
      .def("take_rejects",
           [](Inbox& inbox) {
             py::list rejects;
             for (const Reject& reject : inbox.take_rejects()) {
               rejects.append(py::make_tuple(text_of(reject.source), reject.line, text_of(reject.reason),
                                             text_of(reject.record), text_of(reject.hint)));
             }
             return rejects;
           })
      .def("stop", &Inbox::stop)
      .def("close", &Inbox::close);
}

void define_running(py::module_& module) {
  py::class_<Settings>(module, "Settings")
      .def(py::init([](std::size_t threads, std::string plan, std::optional<std::size_t> max_memory,
                       std::optional<std::int64_t> max_delay, bool close_windows, bool skips_rejects) {
        const auto delay = max_delay ? std::optional(Duration(*max_delay)) : std::nullopt;
        return Settings{{threads, std::move(plan), max_memory, delay, close_windows}, skips_rejects};
      }));

  module.def("run", [](const Program& program, Inbox& inbox, const Settings& settings,
                       const std::vector<std::string>& inputs) {
    Stats stats;
    without_gil([&] {
      stats = run(program, inputs, inbox.match_handler(),
                  inbox.connect(settings.options, settings.skips_rejects));
    });
    return tuple_of(stats);
  });

  py::class_<SharedEngine>(module, "Engine")
      .def(py::init<const Program&, Inbox&, const Settings&, const std::string&>(), py::keep_alive<1, 3>())
      .def("push_text",
           [](SharedEngine& shared, const std::string& stream, const std::string& text) {
             shared.use([&](Engine& engine) { engine.push_text(stream, text); });
           })
      .def("push_arrow",
           [](SharedEngine& shared, const std::string& stream, const py::object& capsule) {
             auto* const table =
                 static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
             if (table == nullptr) throw py::error_already_set();
             shared.push_arrow(stream, *table);
           })
      .def("advance",
           [](SharedEngine& shared, std::int64_t time) {
             shared.use([&](Engine& engine) { engine.advance(Time(Duration(time))); });
           })
      .def("finish", [](SharedEngine& shared) { shared.use([](Engine& engine) { engine.finish(); }); })
      .def("save",
           [](SharedEngine& shared) {
             std::string state;
             shared.use([&](Engine& engine) { state = engine.save(); });
             return py::bytes(state);
           })
      .def("stats", [](SharedEngine& shared) {
        Stats stats;
        shared.use([&](Engine& engine) { stats = engine.stats(); });
        return tuple_of(stats);
      });
}

}  // namespace
}  // namespace semcep::python

PYBIND11_MODULE(_native, module) {
  using namespace semcep::python;
  py::register_local_exception_translator(translate);
  module.def("version", [] { return text_of(semcep::version()); });
  module.def("string_buffers", string_buffers);
  define_program(module);
  define_results(module);
  define_running(module);
}
