// A run of the library, as the command line describes it.
#pragma once

#include <functional>
#include <string>

#include "cli/configurations.h"
#include "cli/library.h"
#include "cli/reporter.h"

namespace kubelith::cli {

class Run {
 public:
  // `base` is as for kl_run_new().
  explicit Run(const kl_validator* base = nullptr);
  // With the flags that are settings, the previous objects and the cluster, but with no input yet.
  explicit Run(const Arguments& arguments, const kl_validator* base = nullptr);
  // A copy that also has what a configuration asks for. Throws ConfigurationError.
  Run with(const Setup& setup) const;

  kl_run* handle() const { return handle_.get(); }
  void set(std::string_view name, std::string_view value);
  void add_path(kl_role role, std::string_view path);
  // An input. The text is borrowed.
  void add_text(const std::string& name, std::string_view text);
  // The operands, of which there must be at least one. Each file is judged as its configuration says.
  void add_inputs(const Arguments& arguments);
  void prepare();
  // Of the first release, with the schemas and the cluster's CRDs.
  Validator validator() const;
  // "1.33, 1.34"
  std::string releases() const;

  // What `receive` throws ends the run, and is thrown again here.
  void each(const std::function<void(const kl_result*)>& receive) const;
  // Gives the results to `reporter`, which is finished, and what concerns no object to standard error.
  Totals report(Reporter& reporter, bool is_quiet) const;

 private:
  void execute(const std::function<void(const kl_result*)>& receive) const;
  // Once for each group of files that have the same setup. `start` is told of each run first.
  void execute_all(const std::function<void(const Run&)>& start,
                   const std::function<void(const kl_result*)>& receive) const;

  Handle<kl_run, kl_run_free> handle_;
  std::unique_ptr<Configurations> configurations_;  // once there are inputs
};

// `file` may be null.
Result copy_of(const kl_result* from, const InputFile* file);

// Nothing unless the run keeps this form, and the object has it.
std::optional<Object> document_of(const kl_result* result, kl_form form);

TextStyle text_style(const Arguments& arguments, const Output& out, std::string releases);

}  // namespace kubelith::cli
