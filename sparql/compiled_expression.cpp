// A register machine. An instruction reads slots of the row or registers, where the constants are, and
// writes a register of its own; so `a.price > 10` is one instruction.
#include "sparql/compiled_expression.h"

#include <array>
#include <vector>

#include "sparql/functions/call.h"
#include "sparql/functions/inline_operators.h"
#include "sparql/functions/regex.h"
#include "sparql/operators.h"

namespace semcep::sparql {
namespace {

using model::Kind;
using model::Value;

struct Operand {
  enum Place : std::uint8_t { kRegister, kRow };
  std::uint32_t index = 0;
  Place place = kRegister;
};

// clang-format off
enum class Opcode : std::uint8_t {
  kEqual, kNotEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual, kAdd, kSubtract, kMultiply, kDivide,
  kCall,      // calls[link]
  kMove,      // takes `left`, and jumps
  kCoalesce,  // takes `left`, and jumps if it is bound
  kAnd,       // joins `left` to the outcome so far, which is `right`, and jumps if that settles it
  kOr,
  kUnless,    // jumps if `left` is false; if it is an error, takes that and jumps to `right.index`
};
// clang-format on

struct Instruction {
  Opcode opcode{};
  std::uint32_t target = 0;
  Operand left;
  Operand right;
  std::uint32_t link = 0;  // where it jumps to, or what it calls
};

struct Call {
  Function function{};
  Value constant;
  std::vector<Operand> operands;
  std::vector<Value> arguments;  // their values, kept here so that a call allocates nothing
  std::optional<RegexCall> regex;
};

std::optional<Opcode> binary_opcode(Function function) {
  switch (function) {
    case Function::kEqual: return Opcode::kEqual;
    case Function::kNotEqual: return Opcode::kNotEqual;
    case Function::kLess: return Opcode::kLess;
    case Function::kLessOrEqual: return Opcode::kLessOrEqual;
    case Function::kGreater: return Opcode::kGreater;
    case Function::kGreaterOrEqual: return Opcode::kGreaterOrEqual;
    case Function::kAdd: return Opcode::kAdd;
    case Function::kSubtract: return Opcode::kSubtract;
    case Function::kMultiply: return Opcode::kMultiply;
    case Function::kDivide: return Opcode::kDivide;
    default: return std::nullopt;
  }
}

struct Machine {
  model::TermTable& terms;
  std::vector<Instruction> code;
  std::vector<Value> registers;
  std::vector<Call> calls;

  // The effective boolean value, or unbound.
  [[nodiscard]] Value truth_of(Value value) const {
    if (value.kind() == Kind::kBoolean) return value;
    const auto truth = effective_boolean(value, terms);
    return truth ? Value::boolean(*truth) : Value();
  }

  template <Function kOp>
  [[nodiscard]] Value apply(Value left, Value right) const {
    if constexpr (kOp >= Function::kAdd) {
      const Value result = calculate_inline(kOp, left, right);
      return result.is_bound() ? result : calculate(kOp, left, right, terms);
    } else {
      const Value result = compare_inline(kOp, left, right);
      return result.is_bound() ? result : compare(kOp, left, right, terms);
    }
  }

  Value invoke(Call& site, const auto& read) {
    for (std::size_t i = 0; i < site.operands.size(); ++i) site.arguments[i] = read(site.operands[i]);
    if (site.regex) return (*site.regex)(site.arguments, terms);
    return call(site.function, site.arguments, site.constant, terms);
  }

  // Runs the code from `start` on, and returns the value of `result`.
  Value run(std::size_t start, const Value* row, Operand result) {
    const std::array<const Value*, 2> places{registers.data(), row};
    const auto read = [&places](Operand operand) { return places[operand.place][operand.index]; };
    const Instruction* const first = code.data();
    const Instruction* const end = first + code.size();
    for (const Instruction* next = first + start; next != end;) {
      const Instruction& step = *next++;
      const Value left = read(step.left);
      Value& target = registers[step.target];
      switch (step.opcode) {
        case Opcode::kEqual: target = apply<Function::kEqual>(left, read(step.right)); break;
        case Opcode::kNotEqual: target = apply<Function::kNotEqual>(left, read(step.right)); break;
        case Opcode::kLess: target = apply<Function::kLess>(left, read(step.right)); break;
        case Opcode::kLessOrEqual: target = apply<Function::kLessOrEqual>(left, read(step.right)); break;
        case Opcode::kGreater: target = apply<Function::kGreater>(left, read(step.right)); break;
        case Opcode::kGreaterOrEqual:
          target = apply<Function::kGreaterOrEqual>(left, read(step.right));
          break;
        case Opcode::kAdd: target = apply<Function::kAdd>(left, read(step.right)); break;
        case Opcode::kSubtract: target = apply<Function::kSubtract>(left, read(step.right)); break;
        case Opcode::kMultiply: target = apply<Function::kMultiply>(left, read(step.right)); break;
        case Opcode::kDivide: target = apply<Function::kDivide>(left, read(step.right)); break;
        case Opcode::kCall: target = invoke(calls[step.link], read); break;
        case Opcode::kMove:
        case Opcode::kCoalesce:
          target = left;
          if (step.opcode == Opcode::kMove || left.is_bound()) next = first + step.link;
          break;
        case Opcode::kAnd:
        case Opcode::kOr: {
          const Value truth = truth_of(left);
          const bool settles = truth == Value::boolean(step.opcode == Opcode::kOr);
          target = settles || !truth.is_bound() ? truth : read(step.right);
          if (settles) next = first + step.link;
          break;
        }
        case Opcode::kUnless:
          target = truth_of(left);
          if (!target.as_boolean()) next = first + (target.is_bound() ? step.link : step.right.index);
          break;
      }
    }
    return read(result);
  }
};

class Compiler {
 public:
  explicit Compiler(Machine& machine) : machine_(machine) {}

  Operand compile(const Expression& expression) {
    if (expression.op == Expression::Op::kConstant) return new_register(expression.constant);
    if (expression.op == Expression::Op::kVariable) {
      ++varying_;
      return {expression.slot, Operand::kRow};
    }
    if (expression.op != Expression::Op::kCall) return new_register();

    const std::uint32_t start = here();
    const std::size_t varying_before = varying_;
    const Operand result = compile_call(expression);
    if (differs_each_time(expression.function)) ++varying_;
    if (varying_ == varying_before) {  // running it now leaves the constant in its register
      machine_.run(start, machine_.registers.data(), result);
      machine_.code.resize(start);
    }
    return result;
  }

 private:
  [[nodiscard]] std::uint32_t here() const { return machine_.code.size(); }

  Operand new_register(Value value = {}) {
    machine_.registers.push_back(value);
    return {static_cast<std::uint32_t>(machine_.registers.size() - 1)};
  }

  // Returns the instruction's position.
  std::uint32_t emit(Opcode opcode, Operand target, Operand left, Operand right = {}) {
    machine_.code.push_back({opcode, target.index, left, right});
    return here() - 1;
  }

  Operand binary(Opcode opcode, Operand left, Operand right) {
    const Operand result = new_register();
    emit(opcode, result, left, right);
    return result;
  }

  Operand compile_call(const Expression& expression) {
    const std::span<const Expression> arguments = expression.arguments;
    if (const auto opcode = binary_opcode(expression.function)) {
      const Operand left = compile(arguments[0]);
      return binary(*opcode, left, compile(arguments[1]));
    }
    const auto plain = [this](const Expression& argument) { return compile(argument); };
    switch (expression.function) {
      case Function::kAnd: return chain(Opcode::kAnd, Value::boolean(true), arguments, plain);
      case Function::kOr: return chain(Opcode::kOr, Value::boolean(false), arguments, plain);
      case Function::kCoalesce: return chain(Opcode::kCoalesce, {}, arguments, plain);
      case Function::kIn:
      case Function::kNotIn: return membership(expression.function == Function::kIn, arguments);
      case Function::kIf: return conditional(arguments);
      default: return ordinary_call(expression);
    }
  }

  // Operands in turn, any of which may settle the result. With none it is `neutral`.
  Operand chain(Opcode opcode, Value neutral, std::span<const Expression> operands, const auto& compile_one) {
    Operand so_far = new_register(neutral);
    const Operand result = new_register();
    std::vector<std::uint32_t> exits;
    for (const Expression& operand : operands) {
      exits.push_back(emit(opcode, result, compile_one(operand), so_far));
      so_far = result;
    }
    for (const std::uint32_t exit : exits) machine_.code[exit].link = here();
    return so_far;
  }

  // 17.4.1.9 and 17.4.1.10
  Operand membership(bool wanted, std::span<const Expression> arguments) {
    const Operand value = compile(arguments[0]);
    return chain(wanted ? Opcode::kOr : Opcode::kAnd, Value::boolean(!wanted), arguments.subspan(1),
                 [&](const Expression& member) {
                   return binary(wanted ? Opcode::kEqual : Opcode::kNotEqual, value, compile(member));
                 });
  }

  Operand conditional(std::span<const Expression> arguments) {
    const Operand result = new_register();
    const std::uint32_t test = emit(Opcode::kUnless, result, compile(arguments[0]));
    const std::uint32_t then = emit(Opcode::kMove, result, compile(arguments[1]));
    const std::uint32_t otherwise = emit(Opcode::kMove, result, compile(arguments[2]));
    std::vector<Instruction>& code = machine_.code;
    code[test].link = then + 1;
    code[test].right.index = code[then].link = code[otherwise].link = here();
    return result;
  }

  Operand ordinary_call(const Expression& expression) {
    Call site{.function = expression.function, .constant = expression.constant};
    for (const Expression& argument : expression.arguments) site.operands.push_back(compile(argument));
    site.arguments.resize(site.operands.size());
    if (site.function == Function::kRegex || site.function == Function::kReplace)
      site.regex.emplace(site.function);
    const Operand result = new_register();
    machine_.code[emit(Opcode::kCall, result, result)].link = machine_.calls.size();
    machine_.calls.push_back(std::move(site));
    return result;
  }

  Machine& machine_;
  std::size_t varying_ = 0;  // counts what is no constant
};

}  // namespace

struct CompiledExpression::Code {
  Machine machine;
  Operand result;
};

CompiledExpression::CompiledExpression(const Expression& expression, model::TermTable& terms)
    : code_(std::make_unique<Code>(Code{.machine = {terms}})) {
  code_->result = Compiler(code_->machine).compile(expression);
}

CompiledExpression::CompiledExpression(CompiledExpression&& other) noexcept = default;
CompiledExpression& CompiledExpression::operator=(CompiledExpression&& other) noexcept = default;
CompiledExpression::~CompiledExpression() = default;

Value CompiledExpression::evaluate(std::span<const Value> row) const {
  return code_->machine.run(0, row.data(), code_->result);
}

bool CompiledExpression::holds(std::span<const Value> row) const {
  return code_->machine.truth_of(evaluate(row)).as_boolean();
}

void CompiledExpression::mark(model::LiveTerms& live) const {
  live.keep(code_->machine.registers);
  for (const Call& site : code_->machine.calls) live.keep(site.constant);
}

}  // namespace semcep::sparql
