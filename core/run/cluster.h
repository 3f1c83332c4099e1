// What a run knows of the cluster, and the admission of its objects to it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/pipeline/validator.h"
#include "core/run/previous.h"
#include "core/run/result.h"
#include "core/run/settings.h"

namespace kubelith::run {

using Validators = std::vector<std::shared_ptr<const Validator>>;

// What was given as the cluster's. It never changes once it is made, so runs and threads share it.
class KnownCluster {
 public:
  // There is a validator for each release, and each has the cluster's CRDs. Throws as throw_failure() does.
  KnownCluster(Validators validators, std::vector<Input> files, Reading reading);

  Pairing previous(const Input& file, const Object& object, std::string_view default_namespace) const;
  // Each of its objects, with its file and line.
  void for_each_object(const std::function<void(const Pairing&, std::string_view file, uint32_t line)>& visit) const;

 private:
  Validators validators_;
  std::vector<Input> files_;
  Reading reading_;
  PreviousObjects objects_;
};

// Admission for one execution of a run.
class Admitter {
 public:
  // `cluster` may be null. The validators have the inputs' CRDs too. All is borrowed.
  Admitter(const KnownCluster* cluster, const Validators& validators, const Settings& settings,
           std::span<const Input> inputs, const Reading& reading);

  // For a request that the validator at this position judges.
  const Admission* admission(size_t release) const;
  // Threads call this at once: moves what the outcome claims, and the checks that were skipped, to the result.
  void take(Outcome& outcome, Result& result) const;
  // One result at a time, in the order of the input.
  void settle(Result& result);
};

}  // namespace kubelith::run
