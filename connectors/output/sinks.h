#pragma once

#include <memory>
#include <vector>

#include "model/output_file.h"
#include "model/result.h"
#include "model/term_table.h"

namespace semcep::connectors {

using model::OutputFile;

// What the sinks of all formats share.
class FileSink : public model::ResultSink {
 public:
  FileSink(std::unique_ptr<OutputFile> file, const model::TermTable& terms)
      : file_(std::move(file)), terms_(terms) {}

  void flush() override { file_->flush(); }
  void finish() override { flush(); }

 protected:
  std::unique_ptr<OutputFile> file_;
  const model::TermTable& terms_;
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
