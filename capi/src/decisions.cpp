// Clusters, and what they would decide.
#include "capi/src/answers.h"
#include "core/decide/allocation.h"
#include "core/decide/disruption.h"
#include "core/decide/placement.h"
#include "core/run/run.h"

using namespace kubelith;
using namespace kubelith::capi;

struct kl_placer {
  std::shared_ptr<const Cluster> shared;
  Placer placer{*shared};
};

namespace {

// `decide(arena, cluster)` gives the answer.
template <class Decide>
kl_status give_answer(const kl_cluster* self, kl_document** answer, kl_error** error, const Decide& decide) {
  return guard(error, [&] {
    kl_document*& out = result(answer, "answer");
    Arena arena;
    out = answer_copied_from(decide(arena, *non_null(self, "self")->shared));
  });
}

}  // namespace

kl_status kl_cluster_new(const kl_validator* validator, kl_cluster** cluster, kl_error** error) {
  return guard(error, [&] {
    kl_cluster*& out = result(cluster, "cluster");
    out = new kl_cluster{run::Run(non_null(validator, "validator")->shared).new_cluster()};
  });
}

kl_status kl_cluster_add(kl_cluster* self, const kl_document* document, kl_report** report, kl_error** error) {
  return guard(error, [&] {
    kl_report*& out = result(report, "report");
    auto findings = std::make_unique<kl_report>();
    non_null(document, "document");
    non_null(self, "self")->shared->add(document->document, document->objects(), findings->report);
    out = findings.release();
  });
}

kl_status kl_cluster_place(const kl_cluster* self, kl_document** answer, kl_error** error) {
  return guard(error, [&] {
    kl_document*& out = result(answer, "answer");
    non_null(self, "self");
    out = answer_built_by([&](Arena& arena) { return place(arena, *self->shared); }, self->shared);
  });
}

kl_status kl_placer_new(const kl_cluster* cluster, kl_placer** placer, kl_error** error) {
  return guard(error, [&] {
    kl_placer*& out = result(placer, "placer");
    out = new kl_placer{non_null(cluster, "cluster")->shared};
  });
}

size_t kl_placer_pod_count(const kl_placer* self) { return self != nullptr ? self->placer.pod_count() : 0; }

kl_status kl_placer_answer(const kl_placer* self, size_t index, int with_rows, kl_document** answer, kl_error** error) {
  return guard(error, [&] {
    kl_document*& out = result(answer, "answer");
    if (index >= non_null(self, "self")->placer.pod_count())
      throw std::invalid_argument("`index` is past the last pod");
    out =
        answer_built_by([&](Arena& arena) { return self->placer.summary(arena, index, with_rows != 0); }, self->shared);
  });
}

void kl_placer_free(kl_placer* self) { delete self; }

kl_status kl_cluster_drain(const kl_cluster* self, const char* node, kl_document** answer, kl_error** error) {
  return give_answer(self, answer, error, [&](Arena& arena, const Cluster& cluster) {
    return drain(arena, cluster, node != nullptr ? node : "");
  });
}

kl_status kl_cluster_allocate(const kl_cluster* self, const char* node, const char* const* claims, size_t claim_count,
                              uint64_t max_steps, kl_document** answer, kl_error** error) {
  return give_answer(self, answer, error, [&](Arena& arena, const Cluster& cluster) {
    std::vector<std::string_view> names(claim_count);
    for (size_t i = 0; i < claim_count; ++i) names[i] = non_null(non_null(claims, "claims")[i], "a claim");
    return allocate(arena, cluster,
                    {non_null(node, "node"), names, max_steps != 0 ? max_steps : kDefaultAllocationSteps});
  });
}

void kl_cluster_free(kl_cluster* self) { delete self; }
