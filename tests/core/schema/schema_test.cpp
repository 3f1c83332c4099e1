#include "core/schema/schema.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>

#include "core/gen/apps_v1.h"
#include "core/schema/feature_gates.h"

namespace kubelith {
namespace {

using schema::Field;
using schema::Shape;

const Field& field(std::string_view record, std::string_view name) {
  const schema::Type& type = schema::type(schema::find_type(record));
  const int position = type.find_field(name);
  if (position < 0) throw std::out_of_range(std::string(name));
  return type.fields()[position];
}

template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Schema, FindsEveryKindAndRecord) {
  for (const schema::Kind& kind : schema::kKinds) {
    SCOPED_TRACE(kind.name);
    EXPECT_EQ(schema::find_kind(kind.api_version, kind.name), &kind);
    EXPECT_EQ(schema::type(kind.type).find_field("apiVersion"), 0);
    EXPECT_EQ(schema::type(kind.type).find_field("kind"), 1);
  }
  for (schema::TypeId id = 0; id < schema::kTypeCount; ++id) {
    const schema::Type& type = schema::type(id);
    EXPECT_EQ(schema::find_type(type.name), type.shape == Shape::Record ? id : schema::kAnyType);
    EXPECT_TRUE(type.shape >= Shape::Record || id == schema::scalar_type(type.shape));
  }
  EXPECT_EQ(schema::find_kind("apps/v1", "Pod"), nullptr);
  EXPECT_EQ(schema::find_kind("extensions/v1beta1", "Ingress"), nullptr);
  EXPECT_EQ(schema::find_type("zzz"), schema::kAnyType);
}

TEST(Schema, Kinds) {
  const struct {
    const char* api_version;
    const char* name;
    const char* plural;
    bool namespaced;
    Release removed;
  } cases[] = {
      {"v1", "Endpoints", "endpoints", true, 0},
      {"v1", "Status", "", false, 0},
      {"policy/v1", "Eviction", "", true, 0},
      {"networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", true, 0},
      {"networking.k8s.io/v1beta1", "IPAddress", "ipaddresses", false, 37},
      {"authentication.k8s.io/v1beta1", "SelfSubjectReview", "selfsubjectreviews", false, 33},
      {"policy/v1alpha1", "PodDisruptionBudget", "", true, 5},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    const schema::Kind* kind = schema::find_kind(row.api_version, row.name);
    ASSERT_NE(kind, nullptr);
    EXPECT_EQ(kind->plural, row.plural);
    EXPECT_EQ(kind->namespaced, row.namespaced);
    EXPECT_EQ(kind->removed, row.removed);
  }
}

TEST(Schema, Fields) {
  EXPECT_EQ(field("apps/v1.DeploymentSpec", "replicas").flags, Field::kPointer | Field::kOmitEmpty);
  EXPECT_EQ(field("core/v1.PodSpec", "containers").flags, Field::kRequired);
  EXPECT_EQ(field("core/v1.PodSpec", "hostnameOverride").releases.since, 34);
  EXPECT_EQ(field("core/v1.PodSpec", "hostnameOverride").gate, Gate::HostnameOverride);
  EXPECT_EQ(field("core/v1.VolumeProjection", "podCertificate").gate, Gate::PodCertificateRequest);
  EXPECT_EQ(field("resource/v1.DeviceConstraint", "cel").gate, Gate::DRACELDeviceConstraint);
  EXPECT_STREQ(field("core/v1.AzureDiskVolumeSource", "cachingMode").default_json, "\"ReadWrite\"");
  EXPECT_EQ(schema::type(field("core/v1.Secret", "data").type).element, schema::scalar_type(Shape::Bytes));
  EXPECT_EQ(schema::type(field("apiextensions/v1.JSONSchemaProps", "items").type).shape, Shape::Either);
}

// The rules for containers read ephemeral ones through the same view.
TEST(Schema, EphemeralContainerStartsAsContainer) {
  const auto plain = schema::type(core::v1::Container::kType).fields();
  const auto ephemeral = schema::type(core::v1::EphemeralContainer::kType).fields();
  ASSERT_GT(ephemeral.size(), plain.size());
  for (size_t i = 0; i < plain.size(); ++i) {
    EXPECT_EQ(ephemeral[i].name, plain[i].name);
    EXPECT_EQ(ephemeral[i].type, plain[i].type);
  }
}

TEST(Schema, ViewsReadTheSlotsOfTheTables) {
  Arena arena;
  const Value spec = Value::record(arena, apps::v1::DeploymentSpec::kType);
  spec.fields()[schema::type(spec.type()).find_field("minReadySeconds")] = Value::integer(arena, 7);
  const apps::v1::DeploymentSpec view(&spec);
  EXPECT_EQ(view.min_ready_seconds().value(), 7);
  EXPECT_FALSE(view.template_().spec().containers().is_set());
}

TEST(FeatureGates, DefaultsFollowTheRelease) {
  const struct {
    Gate gate;
    const char* from_32_to_37;
  } cases[] = {
      {Gate::None, "111111"},
      {Gate::HostnameOverride, "000111"},
      {Gate::WatchList, "101111"},
      {Gate::AppArmorFields, "111111"},
      {Gate::AllowServiceLBStatusOnNonLB, "000000"},
      {Gate::DRACELDeviceConstraint, "000000"},
  };
  for (const auto& row : cases) {
    std::string defaults;
    for (Release release = 32; release <= 37; ++release)
      defaults += FeatureGates(release).enabled(row.gate) ? '1' : '0';
    EXPECT_EQ(defaults, row.from_32_to_37) << gate_name(row.gate);
  }
}

TEST(FeatureGates, NamedGatesWinOverAllAlphaAndAllBeta) {
  FeatureGates gates(34);
  gates.set("EnvFiles", false);
  gates.set("AllAlpha", true);
  gates.set("AllBeta", false);
  gates.set("ProcMountType", true);
  EXPECT_FALSE(gates.enabled(Gate::EnvFiles));
  EXPECT_TRUE(gates.enabled(Gate::HostnameOverride));
  EXPECT_FALSE(gates.enabled(Gate::PodLevelResources));
  EXPECT_TRUE(gates.enabled(Gate::ProcMountType));
  EXPECT_TRUE(gates.enabled(Gate::SidecarContainers));
  EXPECT_FALSE(gates.enabled(Gate::GenericWorkload));
  EXPECT_FALSE(gates.enabled(Gate::DRACELDeviceConstraint));
}

TEST(FeatureGates, Refusals) {
  const struct {
    const char* name;
    bool on;
    const char* message;
  } cases[] = {
      {"SidecarContainer", true, "did you mean SidecarContainers"},
      {"", true, "there is no feature gate"},
      {"tainttoleration", true, "did you mean TaintTolerationComparisonOperators"},
      {"zzz", true, "there is no feature gate"},
      {"SidecarContainers", false, "locked on in Kubernetes 1.34"},
      {"SidecarContainers", true, "accepted"},
      {"GenericWorkload", false, "new in 1.35"},
      {"AppArmor", true, "no longer has"},
      {"DRACELDeviceConstraint", true, "accepted"},
  };
  for (const auto& row : cases) {
    const std::string message = refusal([&] { FeatureGates(34).set(row.name, row.on); });
    EXPECT_NE(message.find(row.message), std::string::npos) << row.name << ": " << message;
  }
}

TEST(Release, Parses) {
  for (const char* text : {"1.34", "v1.34", "1.34.0", "v1.34.3", "v1.34.1-eks-113cf36", "v1.34.3+k3s1"}) {
    EXPECT_EQ(parse_release(text), 34) << text;
  }
  for (const char* text :
       {"", "v", "34", "1.", "1.3", "1.31", "1.99", "1.290", "2.34", "1.34.", "1.34.x", "1.34.3.1"}) {
    EXPECT_NE(refusal([&] { parse_release(text); }).find("1.32 to 1.38"), std::string::npos) << text;
  }
}

}  // namespace
}  // namespace kubelith
