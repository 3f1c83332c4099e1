// What a run knows of the cluster, and the admission of its objects to it.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/pipeline/admitting.h"
#include "core/pipeline/validator.h"
#include "core/run/previous.h"
#include "core/run/result.h"
#include "core/run/settings.h"
#include "core/store/document_store.h"

namespace kubelith::run {

using Validators = std::vector<std::shared_ptr<const Validator>>;

// What was given as the cluster's. It never changes once it is made, so runs and threads share it.
class KnownCluster {
 public:
  // There is a validator for each release, and each has the cluster's CRDs. Throws as throw_failure() does, also for
  // a policy, quota or the like that is broken. Manifests that name no namespace are in `default_namespace`.
  KnownCluster(Validators validators, std::span<const Input> files, const Reading& reading,
               std::string_view default_namespace);

  // As the validator at this position reads it.
  const store::DocumentStore& store(size_t release) const { return releases_[release].store; }
  // Of what is exported, but that the release cannot read in full.
  const std::vector<std::string>& notices() const { return notices_; }

  Pairing previous(const Object& object, std::string_view default_namespace) const;
  // Each of its objects, with its file and line.
  void for_each_object(const std::function<void(const Pairing&, std::string_view file, uint32_t line)>& visit) const;

 private:
  struct InRelease {
    InRelease(const Validator& validator, std::string_view space) : loader(validator), store(loader, space) {}
    StoreLoader loader;
    store::DocumentStore store;
  };

  void inspect(const Input& file, Subject subject, Arena& scratch);

  Validators validators_;
  std::deque<InRelease> releases_;
  std::vector<std::string> notices_;
};

// Admission for one execution of a run.
class Admitter {
 public:
  // `cluster` may be null. The validators have the inputs' CRDs too. All is borrowed.
  Admitter(const KnownCluster* cluster, const Validators& validators, const Settings& settings,
           std::span<const Input> inputs, const Reading& reading);

  // For a request that the validator at this position judges.
  const Admission* admission(size_t release) const { return &releases_[release].admission; }
  // Threads call this at once: moves what the outcome claims, and the checks that were skipped, to the result.
  static void take(Outcome& outcome, Result& result);
  // One result at a time, in the order of the input.
  void settle(Result& result);

 private:
  struct InRelease {
    InRelease(const Validator& validator, const store::DocumentStore* cluster, const Settings& settings);
    StoreLoader loader;
    store::DocumentStore no_cluster;
    store::DocumentStore store;
    Admission admission;
    admission::Ledger ledger;
  };

  void add_inputs(std::span<const Input> inputs, const Reading& reading,
                  const std::function<bool(store::KindName)>& is_wanted);
  void add_input(const Input& file, const std::shared_ptr<const Document>& document, const Object& object);
  std::vector<store::KindName> parameter_kinds() const;

  const KnownCluster* cluster_;
  const Validator& validator_;
  const Settings& settings_;

  std::deque<InRelease> releases_;
};

}  // namespace kubelith::run
