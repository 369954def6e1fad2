// Debian has no header for the library, so the few functions of its C API are declared here.
#include "reasoning/rules/clingo.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>

#include <dlfcn.h>

#include "model/diagnostic.h"
#include "reasoning/rules/costs.h"

namespace semcep::reasoning {
namespace {

using Atom = std::uint32_t;
using Literal = std::int32_t;
struct WeightedLiteral {
  Literal literal;
  std::int32_t weight;
};

constexpr unsigned kOnItsOwnThread = 1;
constexpr unsigned kYieldModels = 2;
constexpr int kDecideTrue = 4;
constexpr int kDecideFalse = 5;
// A search among so few takes less time than starting a thread.
constexpr std::int32_t kFewAtoms = 64;
constexpr double kSecondsPerWait = 0.1;

void* library() {
  static void* const handle = [] {
    for (const char* name : {"libclingo.so.3", "libclingo.so.4", "libclingo.so"}) {
      if (void* found = dlopen(name, RTLD_NOW | RTLD_LOCAL)) return found;
    }
    throw model::DataError(
        "these rules leave a choice open, and clingo's library is not installed to settle it",
        "install Debian's package gringo");
  }();
  return handle;
}

template <typename Signature>
struct Function;

template <typename Result, typename... Parameters>
struct Function<Result(Parameters...)> {
  explicit Function(const char* name)
      : call(reinterpret_cast<Result (*)(Parameters...)>(dlsym(library(), name))) {
    if (call == nullptr)
      throw model::DataError(std::string("clingo's library lacks ") + name, "install version 5.4 or later");
  }
  Result operator()(Parameters... arguments) const { return call(arguments...); }

  Result (*call)(Parameters...);
};

struct Api {
  Function<const char*()> error_message{"clingo_error_message"};
  Function<bool(const char* const*, std::size_t, void*, void*, unsigned, void**)> control_new{
      "clingo_control_new"};
  Function<void(void*)> control_free{"clingo_control_free"};
  Function<bool(void*, void**)> control_backend{"clingo_control_backend"};
  Function<bool(void*)> begin{"clingo_backend_begin"};
  Function<bool(void*)> end{"clingo_backend_end"};
  Function<bool(void*, void*, Atom*)> add_atom{"clingo_backend_add_atom"};
  Function<bool(void*, bool, const Atom*, std::size_t, const Literal*, std::size_t)> rule{
      "clingo_backend_rule"};
  Function<bool(void*, std::int32_t, const WeightedLiteral*, std::size_t)> minimize{
      "clingo_backend_minimize"};
  Function<bool(void*, Atom, int, int, unsigned, const Literal*, std::size_t)> heuristic{
      "clingo_backend_heuristic"};
  Function<bool(void*, unsigned, const Literal*, std::size_t, void*, void*, void**)> solve{
      "clingo_control_solve"};
  Function<bool(void*)> resume{"clingo_solve_handle_resume"};
  Function<void(void*, double, bool*)> wait{"clingo_solve_handle_wait"};
  Function<bool(void*, const void**)> model{"clingo_solve_handle_model"};
  Function<bool(void*)> close{"clingo_solve_handle_close"};
  Function<bool(const void*, Literal, bool*)> is_true{"clingo_model_is_true"};
};

class Solver {
 public:
  explicit Solver(const GroundProgram& program)
      : program_(program), control_(nullptr, api().control_free.call) {
    const bool optimizes = !program.weights.empty() || !program.avoided.empty();
    // Cores find the best of many independent choices without trying their combinations.
    const std::vector<const char*> options =
        optimizes ? std::vector{"--models=0", "--opt-strategy=usc,oll,disjoint,stratify"}
                  : std::vector{"--models=1", "--heuristic=Domain"};
    void* control = nullptr;
    check(api().control_new(options.data(), options.size(), nullptr, nullptr, 0, &control));
    control_.reset(control);
    check(api().control_backend(control, &backend_));
    check(api().begin(backend_));
    add_rules();
    optimizes ? add_costs() : add_preferences();
    check(api().end(backend_));
  }

  std::optional<std::vector<bool>> last_model(const std::function<void()>& heed_stop) {
    const bool may_be_long = program_.atoms > kFewAtoms;
    void* handle = nullptr;
    check(api().solve(control_.get(), kYieldModels | (may_be_long ? kOnItsOwnThread : 0), nullptr, 0, nullptr,
                      nullptr, &handle));
    const std::unique_ptr<void, bool (*)(void*)> search(handle, api().close.call);
    std::optional<std::vector<bool>> answer;
    for (const void* model = nullptr;;) {
      check(api().resume(handle));
      for (bool is_ready = !may_be_long; !is_ready; heed_stop())
        api().wait(handle, kSecondsPerWait, &is_ready);
      check(api().model(handle, &model));
      if (model == nullptr) return answer;
      answer.emplace(atoms_.size());
      for (Literal atom = 1; atom <= program_.atoms; ++atom) {
        bool holds = false;
        check(api().is_true(model, literal_of(atom), &holds));
        (*answer)[atom] = holds;
      }
    }
  }

 private:
  static const Api& api() {
    static const Api kApi;
    return kApi;
  }

  static void check(bool has_worked) {
    if (has_worked) return;
    const char* message = api().error_message();
    throw model::DataError(std::string("clingo failed: ") +
                           (message != nullptr ? message : "no reason given"));
  }

  [[nodiscard]] Literal literal_of(Literal own) const {
    return static_cast<Literal>(atoms_[std::abs(own)]) * (own < 0 ? -1 : 1);
  }

  void add_rules() {
    atoms_.resize(program_.atoms + 1);
    for (Literal atom = 1; atom <= program_.atoms; ++atom)
      check(api().add_atom(backend_, nullptr, &atoms_[atom]));
    std::vector<Literal> body;
    for (const GroundProgram::Rule& rule : program_.rules) {
      body.resize(rule.body.size());
      std::ranges::transform(rule.body, body.begin(), [this](Literal own) { return literal_of(own); });
      check(api().rule(backend_, rule.is_choice, &atoms_[rule.head], rule.head == 0 ? 0 : 1, body.data(),
                       body.size()));
    }
  }

  void add_costs() {
    std::vector<Costs> levels = costs_of(program_.weights);
    levels.emplace_back();
    for (const Literal atom : program_.avoided) levels.back().emplace_back(atom, 1);
    levels.emplace_back();
    for (const Literal wish : program_.preferred) levels.back().emplace_back(-wish, 1);
    auto priority = static_cast<std::int32_t>(levels.size());
    for (const Costs& level : levels) {
      std::vector<WeightedLiteral> costs;
      for (const auto& [literal, cost] : level) costs.push_back({literal_of(literal), cost});
      check(api().minimize(backend_, --priority, costs.data(), costs.size()));
    }
  }

  // The search tries these first, and so meets no conflict if they are part of an answer set.
  void add_preferences() {
    for (const Literal wish : program_.preferred)
      check(api().heuristic(backend_, atoms_[std::abs(wish)], wish > 0 ? kDecideTrue : kDecideFalse, 1, 0,
                            nullptr, 0));
  }

  const GroundProgram& program_;
  std::unique_ptr<void, void (*)(void*)> control_;
  void* backend_ = nullptr;
  std::vector<Atom> atoms_;
};

}  // namespace

std::optional<std::vector<bool>> answer_set_of(const GroundProgram& program,
                                               const std::function<void()>& heed_stop) {
  return Solver(program).last_model(heed_stop);
}

}  // namespace semcep::reasoning
