#include "patterns/compile.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "model/byte_reader.h"
#include "model/text.h"
#include "model/vocabulary.h"
#include "patterns/binder/graphs.h"
#include "patterns/binder/rule_blocks.h"
#include "patterns/binder/shacl_rules.h"
#include "patterns/binder/statements.h"
#include "patterns/statement_texts.h"
#include "patterns/syntax/grammar.h"
#include "patterns/syntax/recovery.h"
#include "sparql/tokens.h"

namespace semcep::patterns {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestProgram = std::size_t{64} << 20;
constexpr std::size_t kDeepestInclude = 64;
// More than this are no help, and likely mean that the file is no program.
constexpr std::size_t kMostErrors = 100;

std::string read_program(const std::string& path) {
  constexpr std::size_t kChunk = std::size_t{1} << 16;
  const auto reader = model::open_bytes(path);
  std::string text;
  std::string chunk(kChunk, '\0');
  while (const std::size_t size = reader->read(chunk.data(), chunk.size())) {
    text.append(chunk, 0, size);
    if (text.size() > kLongestProgram)
      throw model::DataError(fmt::format("{} is too long to be a program: it has more than {} MiB", path,
                                         kLongestProgram >> 20));
  }
  return text;
}

// The same for all spellings of one file's path.
fs::path identity_of(const fs::path& path) {
  std::error_code failure;
  const fs::path canonical = fs::canonical(path, failure);
  return failure ? path : canonical;
}

// Reads files statement by statement, and hands each to the binder.
class Compiler {
 public:
  // `graph_schemas` are those of all streams with graphs, where an earlier reading has found them.
  Compiler(const CompileOptions& options, model::TermTable& terms,
           std::vector<model::Schema> graph_schemas = {})
      : context_(options, terms) {
    context_.definitions.schemas = std::move(graph_schemas);
    auto& prefixes = context_.program.prologue.prefixes;
    prefixes["rdf"] = model::iri::kRdf;
    prefixes["rdfs"] = model::iri::kRdfs;
    prefixes["owl"] = model::iri::kOwl;
    prefixes["xsd"] = model::xsd::kPrefix;
  }

  // `texts`, if given, gets the statements.
  Compilation compile(std::string text, const std::string& path,
                      std::vector<StatementText>* texts = nullptr) && {
    texts_ = texts;
    add_file(text, path);
    // Definitions range over streams that are declared after them too, which takes a second reading.
    const std::size_t foreseen = context_.definitions.schemas.size();
    if (auto schemas = binder::graph_schemas(context_.program); foreseen > 0 && schemas.size() > foreseen)
      return Compiler(context_.options, context_.terms, std::move(schemas)).compile(std::move(text), path);
    binder::link_contexts(context_, std::move(rule_drafts_), wordings_.reasoners);
    if (context_.errors() == 0) {
      binder::check_given_params(context_);
      binder::list_members(context_);
    }
    Compilation compilation = std::move(context_).finish();
    compilation.paths.assign(seen_.begin(), seen_.end());
    compilation.wordings = std::move(wordings_);
    return compilation;
  }

 private:
  void add_file(std::string text, const std::string& path) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    const bool is_utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
    const std::uint32_t file = context_.program.files.add(path, is_utf16 ? "" : std::move(text));
    if (is_utf16) context_.error({file}, "this file is in UTF-16", "save it as UTF-8");
    context_.end_statement();

    seen_.insert(identity_of(path));
    open_files_.emplace_back(path);
    const std::string_view source = context_.program.files.text(file);
    const sparql::Scanner scanner(source, file);
    for (std::size_t at = scanner.skip(0); at < source.size() && context_.errors() < kMostErrors;) {
      at = scanner.skip(add_statement(file, at));
      context_.end_statement();
    }
    open_files_.pop_back();
  }

  // Returns where it ends.
  std::size_t add_statement(std::uint32_t file, std::size_t begin) {
    sparql::Variables variables;
    const sparql::ParseContext parsing{context_.program.files.text(file), file,      context_.terms,
                                       context_.program.prologue,         variables, &context_.extensions};
    try {
      std::size_t end = begin;
      syntax::Statement statement = syntax::parse_statement(parsing, end);
      const auto* block = std::get_if<syntax::RuleBlock>(&statement);
      const std::string wording = wording_of(parsing, begin, block != nullptr ? block->list.begin : end);
      std::visit([&](auto& each) { add(each, variables); }, statement);
      note_wording(statement, block != nullptr ? wording + block->list.wording : wording);
      if (texts_ != nullptr)
        note_text(statement, {file, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)});
      return end;
    } catch (const model::SyntaxError& failure) {
      const model::Diagnostic& mistake = failure.diagnostic;
      context_.error(mistake.span, mistake.message, mistake.hint);
      syntax::Recovery recovery = syntax::recover(parsing, begin, mistake.span.begin);
      context_.excuse(std::move(recovery.name));
      return recovery.next;
    }
  }

  void note_text(const syntax::Statement& statement, model::Span span) {
    const auto* param = std::get_if<syntax::Param>(&statement);
    texts_->push_back(
        {span, std::string(context_.program.files.text(span)),
         std::holds_alternative<syntax::Base>(statement) || std::holds_alternative<syntax::Prefix>(statement),
         param != nullptr ? param->name.value : ""});
  }

  void note_wording(const syntax::Statement& statement, const std::string& wording) {
    const auto note = [&](std::vector<std::string>& wordings, std::size_t count, bool is_of_statement) {
      const bool has_grown = count > wordings.size();
      wordings.resize(count);
      if (has_grown && is_of_statement) wordings.back() = wording;
    };
    const Program& program = context_.program;
    const bool is_complex = std::holds_alternative<syntax::ComplexEvent>(statement);
    note(wordings_.streams, program.streams.size(), std::holds_alternative<syntax::Stream>(statement));
    note(wordings_.logical_events, program.logical_events.size(), !is_complex);
    note(wordings_.complex_events, program.complex_events.size(), is_complex);
    note(wordings_.reasoners, program.reasoners.size(), true);
  }

  void add(const syntax::Base& base, sparql::Variables& /*variables*/) {
    context_.program.prologue.base = resolved(base.iri);
  }
  void add(const syntax::Prefix& prefix, sparql::Variables& /*variables*/) {
    context_.program.prologue.prefixes[prefix.name.value] = resolved(prefix.iri);
  }
  void add(const syntax::Param& param, sparql::Variables& /*variables*/) {
    binder::bind_param(context_, param);
  }
  void add(syntax::Stream& stream, sparql::Variables& variables) {
    binder::bind_stream(context_, std::move(stream), variables);
  }
  void add(syntax::LogicalEvent& event, sparql::Variables& variables) {
    binder::bind_logical_event(context_, std::move(event), std::move(variables));
  }
  void add(syntax::Definition& definition, sparql::Variables& /*variables*/) {
    binder::bind_definition(context_, std::move(definition));
  }
  void add(syntax::ComplexEvent& event, sparql::Variables& variables) {
    binder::bind_complex_event(context_, std::move(event), std::move(variables));
  }
  void add(syntax::Query& query, sparql::Variables& /*variables*/) {
    binder::bind_query(context_, std::move(query));
  }
  void add(syntax::RuleBlock& block, sparql::Variables& /*variables*/) {
    if (block.imported) import_rules(*block.imported, block.list);
    rule_drafts_.push_back(binder::bind_rule_block(context_, block));
  }

  void import_rules(const syntax::Constant& file, syntax::RuleList& list) {
    const auto name = context_.string(file);
    const auto path = name ? locate(*name, file.span) : std::nullopt;
    if (!path) return;
    try {
      binder::import_shacl_rules(context_, *path, read_program(*path), file.span, list);
      seen_.insert(identity_of(*path));
    } catch (const model::DataError& failure) {
      context_.error(file.span, failure.what(), "FROM names an RDF file, relative to the file of this block");
    }
  }

  void add(const syntax::Knowledge& written, sparql::Variables& /*variables*/) {
    KnowledgeSource source;
    if (written.name) source.name = written.name->value;
    source.location = written.location.value.kind() == model::Kind::kIri
                          ? std::string(context_.terms.text(written.location.value))
                          : context_.string(written.location).value_or("");
    source.location = locate(source.location, written.location.span, /*may_be_url=*/true).value_or("");
    if (written.refresh) source.refresh = context_.period(*written.refresh);
    context_.program.knowledge.push_back(std::move(source));
  }

  void add(const syntax::Ontology& ontology, sparql::Variables& /*variables*/) {
    const auto name = context_.string(ontology.path);
    if (!name) return;
    if (name->find("://") != std::string::npos) {
      return context_.error(ontology.path.span, "an ontology is a file, and is never fetched",
                            "download it, and write its path");
    }
    std::vector<std::string>& paths = context_.program.ontologies;
    const auto path = locate(*name, ontology.path.span);
    if (path && std::ranges::count(paths, identity_of(*path), identity_of) == 0) paths.push_back(*path);
  }

  // A file that has been read is not read again, so two others may both include it.
  void add(const syntax::Include& include, sparql::Variables& /*variables*/) {
    const auto name = context_.string(include.path);
    const model::Span span = include.path.span;
    const auto located = name ? locate(*name, span) : std::nullopt;
    if (!located) return;
    const std::string& path = *located;
    if (std::ranges::count(open_files_, identity_of(path), identity_of) > 0) {
      return context_.error(span, fmt::format("{} would include itself", path),
                            "move what these files share to one that includes none of them");
    }
    if (open_files_.size() > kDeepestInclude) {
      return context_.error(span, fmt::format("files are included more than {} deep", kDeepestInclude),
                            "include them side by side");
    }
    if (seen_.contains(identity_of(path))) return;
    try {
      add_file(read_program(path), path);
    } catch (const model::DataError& failure) {
      context_.error(span, failure.what(), "the path is relative to the file that has the INCLUDE");
    }
  }

  [[nodiscard]] std::string resolved(const syntax::Name& iri) const {
    return sparql::resolve_iri(context_.program.prologue.base, iri.value);
  }

  // With resources, no file is looked at, so the answer does not tell whether one exists. That goes for
  // included files too, whose paths may be params.
  std::optional<std::string> locate(const std::string& name, model::Span span, bool may_be_url = false) {
    const auto fits = [&](const std::string& location) {
      return may_be_url || location.find("://") == std::string::npos;
    };
    if (!context_.options.resources) {
      const bool is_url = may_be_url && name.find("://") != std::string::npos;
      return is_url ? name : (open_files_.back().parent_path() / name).string();
    }
    std::vector<std::string> offered;
    for (const auto& [resource, location] : *context_.options.resources) {
      if (!fits(location)) continue;
      if (resource == name) return location;
      offered.push_back(resource);
    }
    context_.error(span,
                   fmt::format("this service offers no {} '{}'", may_be_url ? "file or endpoint" : "file",
                               model::printable(name)),
                   offered.empty()
                       ? "its operator can offer one with --resource"
                       : model::printable(fmt::format("it offers {}", fmt::join(offered, ", ")), 400));
    return std::nullopt;
  }

  binder::Context context_;
  Wordings wordings_;
  std::vector<StatementText>* texts_ = nullptr;
  std::vector<binder::RuleDraft> rule_drafts_;
  std::vector<fs::path> open_files_;  // each included by the one before
  std::set<fs::path> seen_;
};

}  // namespace

bool Compilation::has_errors() const {
  return std::ranges::count(diagnostics, model::Severity::kError, &model::Diagnostic::severity) > 0;
}

std::string Compilation::render_diagnostics() const {
  std::string text;
  for (const model::Diagnostic& diagnostic : diagnostics) text += program.files.render(diagnostic);
  return text;
}

Compilation compile_file(const std::string& path, const CompileOptions& options, model::TermTable& terms) {
  std::string text;
  try {
    text = read_program(path);
  } catch (const model::DataError& failure) {
    throw model::UsageError(failure.what());
  }
  return compile_text(std::move(text), path, options, terms);
}

Compilation compile_text(std::string text, const std::string& path, const CompileOptions& options,
                         model::TermTable& terms) {
  return Compiler(options, terms).compile(std::move(text), path);
}

std::vector<StatementText> statement_texts(const Program& program, const CompileOptions& options) {
  model::TermTable terms;
  std::vector<StatementText> texts;
  Compiler(options, terms).compile(std::string(program.files.text(0)), program.files.name(0), &texts);
  return texts;
}

}  // namespace semcep::patterns
