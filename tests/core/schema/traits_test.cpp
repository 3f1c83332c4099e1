#include "core/schema/traits.h"

#include <gtest/gtest.h>

#include <vector>

namespace kubelith::schema {
namespace {

using Texts = std::vector<std::string_view>;

Texts texts(Names names) { return {names.begin(), names.end()}; }

const Field& field_of(std::string_view record, std::string_view name) {
  const Type& owner = type(find_type(record));
  return owner.fields()[static_cast<size_t>(owner.find_field(name))];
}

TEST(Traits, APatchAndAnApplyMayKeyAListDifferently) {
  const MergeTraits& ports = merge_traits(field_of("core/v1.Container", "ports"), 34);
  EXPECT_TRUE(ports.has(MergeTraits::kMerge));
  EXPECT_EQ(ports.patch_merge_key, "containerPort");
  EXPECT_EQ(ports.list_type, ListType::Map);
  EXPECT_EQ(texts(ports.list_map_keys), (Texts{"containerPort", "protocol"}));
  EXPECT_TRUE(merge_traits(field_of("core/v1.PodSpec", "volumes"), 34).has(MergeTraits::kRetainKeys));
  EXPECT_TRUE(merge_traits(field_of("policy/v1.PodDisruptionBudgetSpec", "selector"), 34).has(MergeTraits::kReplace));
}

TEST(Traits, KeysFollowTheRelease) {
  const Field& devices = field_of("resource/v1beta1.ResourceClaimStatus", "devices");
  EXPECT_EQ(merge_traits(devices, 33).list_map_keys.size(), 3U);
  EXPECT_EQ(merge_traits(devices, 34).list_map_keys.size(), 4U);
  EXPECT_FALSE(merge_traits(field_of("core/v1.Event", "series"), 37).atomic);
  EXPECT_TRUE(merge_traits(field_of("core/v1.Event", "series"), 38).atomic);
}

TEST(Traits, AFieldOverridesTheAtomicityOfItsType) {
  EXPECT_TRUE(is_atomic(find_type("core/v1.ObjectReference")));
  EXPECT_FALSE(merge_traits(field_of("core/v1.PersistentVolumeSpec", "claimRef"), 34).atomic);
  EXPECT_TRUE(merge_traits(field_of("apps/v1.DeploymentSpec", "selector"), 34).atomic);
  EXPECT_TRUE(merge_traits(field_of("core/v1.PodSpec", "nodeSelector"), 34).atomic);
  EXPECT_FALSE(merge_traits(field_of("meta/v1.ObjectMeta", "labels"), 34).atomic);
}

TEST(Traits, ProtobufKeepsInlinedStructs) {
  const ProtobufField& secret = protobuf_field(field_of("core/v1.Volume", "secret"));
  EXPECT_EQ(secret.number, 6);
  EXPECT_EQ(secret.embedded_in[0], 2);
  EXPECT_EQ(secret.embedded_in[1], 0);
  EXPECT_EQ(protobuf_field(field_of("core/v1.Pod", "kind")).number, 0);
  EXPECT_EQ(protobuf_field(field_of("core/v1.PodSecurityContext", "supplementalGroups")).wire, WireType::Varint);
  EXPECT_TRUE(protobuf_field(field_of("authentication/v1.UserInfo", "extra")).wrapped_list);
}

TEST(Traits, Discovery) {
  const Resource& deployments = resource(*find_kind("apps/v1", "Deployment"));
  EXPECT_EQ(texts(deployments.short_names), Texts{"deploy"});
  EXPECT_EQ(texts(deployments.categories), Texts{"all"});
  EXPECT_EQ(texts(deployments.subresources), (Texts{"scale", "status"}));
  const Resource& reviews = resource(*find_kind("authentication.k8s.io/v1", "TokenReview"));
  EXPECT_FALSE(reviews.stored);
  EXPECT_FALSE(reviews.has_subresource("status", 34));
}

}  // namespace
}  // namespace kubelith::schema
