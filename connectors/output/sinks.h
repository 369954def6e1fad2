#pragma once

#include <memory>
#include <vector>

#include "connectors/sink.h"
#include "model/output_file.h"

namespace semcep::connectors {

using model::OutputFile;

// What the sinks of all formats share.
class FileSink : public Sink {
 public:
  FileSink(std::unique_ptr<OutputFile> file, const model::TermTable& terms)
      : file_(std::move(file)), terms_(terms) {}

  void flush() override { file_->flush(); }
  void finish() override { flush(); }
  void abandon(bool has_begun) override { has_begun ? flush() : file_->withdraw(); }

  // For checkpoints, which must not cut back a file other than the one that they have measured.
  void set_options(SinkOptions options) { options_ = std::move(options); }
  void resume(std::string_view saved) override;
  [[nodiscard]] std::string save() override;

 protected:
  // What must be the same for more rows to fit in a file: the format, and a header.
  [[nodiscard]] virtual std::string layout() const = 0;

  std::unique_ptr<OutputFile> file_;
  const model::TermTable& terms_;
  std::uint64_t numbered_rows_ = 0;  // in a format that gives them numbers

 private:
  SinkOptions options_;
};

using Schemas = std::vector<model::ResultSchema>;

std::unique_ptr<FileSink> make_json_sink(const Schemas& schemas, std::unique_ptr<OutputFile> file,
                                         const model::TermTable& terms);
std::unique_ptr<FileSink> make_csv_sink(Schemas schemas, std::unique_ptr<OutputFile> file,
                                        const model::TermTable& terms);
std::unique_ptr<FileSink> make_trig_sink(Schemas schemas, std::string vocabulary,
                                         std::unique_ptr<OutputFile> file, const model::TermTable& terms);
std::unique_ptr<FileSink> make_table_sink(Schemas schemas, std::unique_ptr<OutputFile> file,
                                          const model::TermTable& terms);

}  // namespace semcep::connectors
