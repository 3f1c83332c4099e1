// A run of the library, as the command line describes it.
#pragma once

#include <functional>
#include <string>

#include "cli/command.h"
#include "cli/library.h"
#include "cli/reporter.h"

namespace kubelith::cli {

class Run {
 public:
  Run();
  // With the flags that are settings, the previous objects and the cluster, but with no input yet.
  explicit Run(const Arguments& arguments);

  kl_run* handle() const { return handle_.get(); }
  void set(std::string_view name, std::string_view value);
  void add_path(kl_role role, std::string_view path);
  // The operands, of which there must be at least one.
  void add_inputs(const Arguments& arguments);
  // "1.33, 1.34"
  std::string releases() const;

  // What `receive` throws ends the run, and is thrown again here.
  void each(const std::function<void(const kl_result*)>& receive) const;
  // Gives the results to `reporter`, which is finished, and what concerns no object to standard error.
  Totals report(Reporter& reporter, bool is_quiet) const;

 private:
  Handle<kl_run, kl_run_free> handle_;
};

// Nothing unless the run keeps this form, and the object has it.
std::optional<Object> document_of(const kl_result* result, kl_form form);

TextStyle text_style(const Arguments& arguments, const Output& out, std::string releases);

}  // namespace kubelith::cli
