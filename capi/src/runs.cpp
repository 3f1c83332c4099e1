// Runs and their results.
#include <deque>

#include "capi/src/handles.h"
#include "core/run/run.h"

using namespace kubelith;
using namespace kubelith::capi;

struct kl_run {
  run::Run run;
};

// The report is apart from the rest, so that it can be lent as a handle of its own.
struct kl_result {
  kl_result(run::Result& taken, run::Progress progress)
      : report{std::move(taken.report)}, rest(std::move(taken)), progress(progress) {}

  kl_report report;
  run::Result rest;
  run::Progress progress;
};

struct kl_launch {
  run::Launched launched;
};

struct kl_results {
  std::deque<kl_result> results;
};

namespace {

struct EndedByReceiver {};

run::Role role_of(kl_role role) {
  if (role < KL_ROLE_INPUT || role > KL_ROLE_CLUSTER) throw std::invalid_argument("`role` is not a kl_role");
  return static_cast<run::Role>(role);
}

std::vector<const char*> c_strings(const std::vector<std::string>& words) {
  std::vector<const char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].c_str();
  return pointers;
}

kl_str name_part(const kl_result* self, std::string ObjectName::*part) {
  return self != nullptr ? borrow(self->rest.object.*part) : borrow("");
}

}  // namespace

kl_status kl_run_new(const kl_validator* validator, kl_run** run, kl_error** error) {
  return guard(error, [&] {
    kl_run*& out = result(run, "run");
    out = new kl_run{run::Run(validator != nullptr ? validator->shared : nullptr)};
  });
}

kl_status kl_run_copy(const kl_run* self, kl_run** copy, kl_error** error) {
  return guard(error, [&] {
    kl_run*& out = result(copy, "copy");
    out = new kl_run(*non_null(self, "self"));
  });
}

kl_status kl_run_set(kl_run* self, const char* name, const char* value, kl_error** error) {
  return guard(error, [&] { non_null(self, "self")->run.set(non_null(name, "name"), non_null(value, "value")); });
}

kl_status kl_run_add_path(kl_run* self, kl_role role, const char* path, kl_error** error) {
  return guard(error, [&] { non_null(self, "self")->run.add_path(role_of(role), non_null(path, "path")); });
}

kl_status kl_run_add_text(kl_run* self, kl_role role, const char* name, const char* data, size_t size, unsigned flags,
                          kl_error** error) {
  return guard(error, [&] {
    const std::string_view text = text_of(data, size);
    const auto copy = (flags & KL_READ_BORROW) != 0 ? nullptr : std::make_shared<const std::string>(text);
    non_null(self, "self")->run.add_text(role_of(role), non_null(name, "name"), copy ? *copy : text, copy);
  });
}

kl_status kl_run_add_document(kl_run* self, kl_role role, const char* name, const kl_document* document,
                              kl_error** error) {
  return guard(error, [&] {
    non_null(document, "document");
    non_null(self, "self")
        ->run.add_document(role_of(role), non_null(name, "name"), document->document, document->objects());
  });
}

kl_status kl_run_map_files(kl_run* self, void (*mapped)(void* context, const char* path, kl_str memory), void* context,
                           kl_error** error) {
  return guard(error, [&] {
    non_null(mapped, "mapped");
    non_null(self, "self")->run.observe_mappings([=](const std::string& path, std::string_view memory) {
      mapped(context, path.c_str(), borrow(memory));
    });
  });
}

kl_status kl_run_set_launcher(kl_run* self,
                              void (*launcher)(void* context, const char* const* arguments,
                                               const char* const* environment, kl_launch* launch),
                              void* context, kl_error** error) {
  return guard(error, [&] {
    non_null(launcher, "launcher");
    non_null(self, "self")->run.set_launcher([=](const run::Launch& wanted) {
      kl_launch launch;
      launcher(context, c_strings(wanted.arguments).data(), c_strings(wanted.environment).data(), &launch);
      return std::move(launch.launched);
    });
  });
}

kl_status kl_run_select(kl_run* self, kl_selection (*choose)(void* context, const char* path), void* context,
                        kl_error** error) {
  return guard(error, [&] {
    non_null(choose, "choose");
    non_null(self, "self")->run.select([=](const std::string& path) {
      return static_cast<kubelith::run::Selection>(choose(context, path.c_str()));
    });
  });
}

kl_status kl_run_select_deploys(kl_run* self, int (*is_wanted)(void* context, const char* const* route), void* context,
                                kl_error** error) {
  return guard(error, [&] {
    non_null(is_wanted, "is_wanted");
    non_null(self, "self")->run.select_deploys([=](const std::vector<std::string>& route) {
      return is_wanted(context, c_strings(route).data()) != 0;
    });
  });
}

kl_status kl_launch_finish(kl_launch* self, int exit_status, const char* output, size_t output_size, const char* errors,
                           size_t errors_size) {
  return guard(nullptr, [&] {
    non_null(self, "self")->launched = {exit_status, std::string(text_of(output, output_size)),
                                        std::string(text_of(errors, errors_size))};
  });
}

kl_status kl_run_validator(const kl_run* self, kl_validator** validator, kl_error** error) {
  return guard(error, [&] {
    kl_validator*& out = result(validator, "validator");
    out = new kl_validator{non_null(self, "self")->run.validator()};
  });
}

kl_status kl_run_prepare(kl_run* self, kl_error** error) {
  return guard(error, [&] { non_null(self, "self")->run.prepare(); });
}

const char* kl_run_release_at(const kl_run* self, size_t index) {
  if (self == nullptr || index >= self->run.releases().size()) return nullptr;
  return kl_release_at(self->run.releases()[index] - kOldestRelease);
}

kl_status kl_run_each(const kl_run* self, int (*receive)(void* context, const kl_result* result), void* context,
                      kl_error** error) {
  return guard(error, [&] {
    non_null(receive, "receive");
    try {
      non_null(self, "self")->run.execute([&](run::Result& taken, run::Progress progress) {
        const kl_result lent(taken, progress);
        if (receive(context, &lent) != 0) throw EndedByReceiver();
      });
    } catch (const EndedByReceiver&) {
      return;
    }
  });
}

kl_status kl_run_collect(const kl_run* self, kl_results** results, kl_error** error) {
  return guard(error, [&] {
    kl_results*& out = result(results, "results");
    auto all = std::make_unique<kl_results>();
    non_null(self, "self")->run.execute([&](run::Result& taken, run::Progress progress) {
      all->results.emplace_back(taken, progress);
    });
    out = all.release();
  });
}

kl_status kl_cluster_new_for_run(const kl_run* run, kl_cluster** cluster, kl_error** error) {
  return guard(error, [&] {
    kl_cluster*& out = result(cluster, "cluster");
    out = new kl_cluster{non_null(run, "run")->run.new_cluster()};
  });
}

void kl_run_free(kl_run* self) { delete self; }

size_t kl_results_count(const kl_results* self) { return self != nullptr ? self->results.size() : 0; }

const kl_result* kl_results_at(const kl_results* self, size_t index) {
  return index < kl_results_count(self) ? &self->results[index] : nullptr;
}

void kl_results_free(kl_results* self) { delete self; }

kl_result_type kl_result_type_of(const kl_result* self) {
  static_assert(static_cast<int>(run::Result::Type::Notice) == KL_RESULT_NOTICE);
  return self != nullptr ? static_cast<kl_result_type>(self->rest.type) : KL_RESULT_NOTICE;
}

kl_str kl_result_note(const kl_result* self) { return self != nullptr ? borrow(self->rest.note) : borrow(""); }

kl_str kl_result_file(const kl_result* self) {
  return self != nullptr && self->rest.file ? borrow(*self->rest.file) : borrow("");
}

kl_str kl_result_finding_file(const kl_result* self, const kl_finding* finding) {
  if (self == nullptr || self->rest.finding_files.empty()) return kl_result_file(self);
  size_t position = 0;
  for (const std::vector<Finding>* findings :
       {&self->report.report.errors, &self->report.report.warnings, &self->rest.pods}) {
    for (size_t i = 0; i < findings->size(); ++i, ++position) {
      if (finding_at(*findings, i) == finding) return borrow(self->rest.finding_files[position]);
    }
  }
  return kl_result_file(self);
}

uint32_t kl_result_line(const kl_result* self) { return self != nullptr ? self->rest.line : 0; }
size_t kl_result_file_index(const kl_result* self) { return self != nullptr ? self->progress.file : 0; }
size_t kl_result_file_count(const kl_result* self) { return self != nullptr ? self->progress.file_count : 0; }

kl_str kl_result_api_version(const kl_result* self) { return name_part(self, &ObjectName::api_version); }
kl_str kl_result_kind(const kl_result* self) { return name_part(self, &ObjectName::kind); }
kl_str kl_result_namespace(const kl_result* self) { return name_part(self, &ObjectName::namespace_name); }
kl_str kl_result_name(const kl_result* self) { return name_part(self, &ObjectName::name); }

kl_str kl_result_operation(const kl_result* self) {
  return borrow(self != nullptr ? run::operation_name(self->rest.operation) : "");
}

const kl_report* kl_result_report(const kl_result* self) { return self != nullptr ? &self->report : nullptr; }

size_t kl_result_pod_finding_count(const kl_result* self) { return self != nullptr ? self->rest.pods.size() : 0; }

const kl_finding* kl_result_pod_finding(const kl_result* self, size_t index) {
  return self != nullptr ? finding_at(self->rest.pods, index) : nullptr;
}

kl_str kl_result_skipped_check_at(const kl_result* self, size_t index) {
  return self != nullptr && index < self->rest.skipped_checks.size() ? borrow(self->rest.skipped_checks[index])
                                                                     : borrow("");
}

kl_status kl_result_diff(const kl_result* self, kl_diff** diff, kl_error** error) {
  return guard(error, [&] {
    kl_diff*& out = result(diff, "diff");
    if (non_null(self, "self")->rest.changes && self->report.report.errors.empty())
      out = new kl_diff{self->rest.changes};
  });
}

kl_status kl_result_document(const kl_result* self, kl_form form, kl_document** document, kl_error** error) {
  return guard(error, [&] {
    kl_document*& out = result(document, "document");
    const run::Result& rest = non_null(self, "self")->rest;
    if (form < KL_FORM_WRITTEN || form > KL_FORM_STORED_BEFORE) throw std::invalid_argument("`form` is not a kl_form");
    if (form == KL_FORM_WRITTEN) {
      if (rest.written != nullptr) out = new kl_document{rest.document, rest.written};
    } else if (const auto& stored = form == KL_FORM_STORED ? rest.stored : rest.stored_before) {
      out = kl_document::whole(stored);
    }
  });
}
