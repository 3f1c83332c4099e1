// What the comparisons with Kubernetes' own packages do not reach: errors, limits, and patches as requests.
#include "core/merge/patch.h"

#include <gtest/gtest.h>

#include "core/base/text.h"
#include "core/codec/json_reader.h"
#include "core/codec/reader.h"
#include "core/merge/managers.h"
#include "core/merge/structure.h"
#include "core/merge/values.h"
#include "core/pipeline/validator.h"

namespace kubelith::merge {
namespace {

class Patches : public testing::Test {
 protected:
  Value json(std::string_view text) { return read_json(arena_, arena_.copy(text)); }
  static Type type(std::string_view name) { return Type::built_in(schema::find_type(name), 34); }

  // The result, or the status and rule of the error.
  template <class Work>
  static std::string outcome(Work&& work) {
    try {
      std::string text;
      append_go_json(text, work());
      return text;
    } catch (const Error& error) {
      return concat(static_cast<int>(error.status), ' ', error.rule.id);
    }
  }
  std::string json_patch(std::string_view object, std::string_view patch) {
    return outcome([&] { return apply_json_patch(arena_, json(object), json(patch)); });
  }
  std::string strategic(std::string_view object, std::string_view patch, std::string_view name = "core/v1.PodSpec") {
    return outcome([&] { return apply_strategic_patch(arena_, json(object), json(patch), type(name)); });
  }
  static std::string list_of(size_t count, std::string_view item) {
    return concat('[', join(std::vector(count, item), ","), ']');
  }

  Arena arena_;
};

TEST_F(Patches, MalformedJsonPatches) {
  EXPECT_EQ(json_patch("{}", R"({"op": "add"})"), "400 patch-malformed");
  EXPECT_EQ(json_patch("{}", "[1]"), "400 patch-malformed");
  EXPECT_EQ(json_patch("{}", R"([{"op": "add", "value": 1}])"), "422 patch-operation");
  EXPECT_EQ(json_patch("{}", R"([{"op": "add", "path": "a", "value": 1}])"), "422 patch-operation");
  EXPECT_EQ(json_patch(R"({"a": [1]})", R"([{"op": "remove", "path": "/a/-2"}])"), "422 patch-operation");
  EXPECT_EQ(json_patch(R"({"a": {}})", R"([{"op": "move", "from": "/a", "path": "/a/b"}])"), "422 patch-operation");
  EXPECT_EQ(json_patch(R"({"a": 1})", R"([{"op": "test", "path": "/a", "value": 2}])"), "422 patch-test-failed");
}

TEST_F(Patches, ACopyIsItsOwnValue) {
  EXPECT_EQ(json_patch(R"({"a": {"b": 1}})",
                       R"([{"op": "copy", "from": "/a", "path": "/~0~1"}, {"op": "remove", "path": "/a/b"}])"),
            R"({"a":{},"~/":{"b":1}})");
}

TEST_F(Patches, AJsonPatchCannotGrowWithoutBound) {
  EXPECT_EQ(json_patch(R"({"a": [1]})", list_of(64, R"({"op": "copy", "from": "/a", "path": "/a/-"})")),
            "422 patch-too-large");
  const std::string_view harmless = R"({"op": "test", "path": "/a"})";
  EXPECT_EQ(json_patch("{}", list_of(kMaxPatchOperations, harmless)), "{}");
  EXPECT_EQ(json_patch("{}", list_of(kMaxPatchOperations + 1, harmless)), "413 patch-too-large");
  const std::string_view nest =
      R"({"op": "add", "path": "/b", "value": {}}, {"op": "move", "from": "/a", "path": "/b/a"},
                                   {"op": "move", "from": "/b", "path": "/a"})";
  EXPECT_EQ(json_patch(R"({"a": 1})", list_of(3000, nest)), "413 patch-too-large");
}

TEST_F(Patches, AMadeJsonPatchIsShort) {
  EXPECT_EQ(
      outcome([&] { return make_json_patch(arena_, json(R"({"a/b": [1, 2, 3]})"), json(R"({"a/b": [0, 1, 2, 3]})")); }),
      R"([{"op":"add","path":"/a~1b/0","value":0}])");
  const Value long_list = json(list_of(kMaxPatchOperations + 1, "1"));
  const Value patch = make_json_patch(arena_, json("[]"), long_list);
  EXPECT_EQ(patch.items().size(), 1);
  EXPECT_TRUE(equal(apply_json_patch(arena_, json("[]"), patch), long_list));
}

TEST_F(Patches, MalformedStrategicPatches) {
  const std::string_view pod = R"({"containers": [{"name": "a"}, {"name": "b"}]})";
  EXPECT_EQ(strategic(pod, "[]"), "400 patch-malformed");
  EXPECT_EQ(strategic(pod, R"({"$patch": "merge"})"), "500 patch-directive");
  EXPECT_EQ(strategic(pod, R"({"$retainKeys": [], "hostname": "a"})"), "400 patch-directive");
  EXPECT_EQ(strategic(pod, R"({"$setElementOrder": []})"), "400 patch-directive");
  EXPECT_EQ(strategic(pod, R"({"containers": [{"image": "a"}]})"), "500 merge-key-missing");
  EXPECT_EQ(strategic(pod, R"({"containers": [1]})"), "500 merge-mixed-list");
  EXPECT_EQ(strategic(pod, R"({"containers": [{"name": "b"}, {"name": "a"}],
                               "$setElementOrder/containers": [{"name": "a"}, {"name": "b"}]})"),
            "500 merge-order");
  EXPECT_EQ(strategic(R"({"data": {"a": {}}})", R"({"data": {"a": {"b": 1}}})", "apps/v1.ControllerRevision"),
            "500 merge-untyped-field");
}

TEST_F(Patches, AStrategicPatchCannotRepeatAnItemWithoutBound) {
  std::string variables;
  for (int i = 0; i < 4000; ++i) variables += concat(i == 0 ? "" : ",", "\"", i, "\": \"1\"");
  const std::string pod = concat(R"({"containers": [{"name": "a", "resources": {"limits": {)", variables, "}}}]}");
  const std::string patch =
      concat(R"({"containers": )", list_of(2100, R"({"name": "a", "resources": {"limits": {}}})"), '}');
  EXPECT_EQ(strategic(pod, patch), "413 patch-too-large");
}

TEST_F(Patches, APolicyMayNotReplaceWhatIsAtomic) {
  const auto merged = [&](std::string_view applied) {
    return outcome([&] {
      return checked_merge(arena_, json(R"({"containers": [{"name": "a"}]})"), json(applied), type("core/v1.PodSpec"),
                           true);
    });
  };
  EXPECT_EQ(merged(R"({"containers": [{"name": "b"}]})"), R"({"containers":[{"name":"a"},{"name":"b"}]})");
  EXPECT_EQ(merged(R"({"tolerations": [{"key": "a"}]})"), "422 merge-atomic");
  EXPECT_EQ(merged(R"({"container": []})"), "500 merge-misfit");
}

TEST_F(Patches, TheOldestUpdatersAreJoined) {
  Managers managers;
  for (int i = 10; i < 22; ++i) {
    const std::string_view name = arena_.copy(concat(i));
    managers.push_back(
        {{name, false, "v1"}, set_of_path(arena_, {name}), arena_.copy(concat("2025-01-", i, "T00:00:00Z"))});
  }
  cap_updaters(arena_, managers);
  const Value entries = write_managers(arena_, managers);
  EXPECT_EQ(entries.items().size(), 10);
  EXPECT_EQ(outcome([&] { return entries.items()[0]; }),
            R"({"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:10":{},"f:11":{},"f:12":{}},)"
            R"("manager":"ancient-changes","operation":"Update","time":"2025-01-12T00:00:00Z"})");
}

TEST_F(Patches, AsRequests) {
  const auto read = [](std::string_view text) { return Reader(text, nullptr, InputMode::Server).next(); };
  const auto definition = read(R"({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
      "metadata": {"name": "as.example.com"}, "spec": {"group": "example.com", "scope": "Cluster",
      "names": {"kind": "A", "plural": "as"}, "versions": [{"name": "v1", "served": true, "storage": true,
      "schema": {"openAPIV3Schema": {"type": "object"}}}]}})");
  const Validator validator({.schemas = {{"crd", definition, definition->objects.data()}}});
  const auto stored = read(R"({"apiVersion": "example.com/v1", "kind": "A", "metadata": {"name": "a", "uid": "1"}})");
  const Subject subject{stored.get(), stored->objects.data()};
  const auto refusal = [&](Method method, std::string_view patch, Subject previous) {
    const Outcome result =
        validator.judge(arena_, {.subject = subject, .previous = previous, .method = method, .patch = json(patch)});
    return result.report.errors.empty() ? "" : concat(result.merge_status, ' ', result.report.errors[0].rule);
  };
  EXPECT_EQ(refusal(Method::MergePatch, "{}", subject), "");
  EXPECT_EQ(refusal(Method::MergePatch, "{}", {}), "404 patch-needs-object");
  EXPECT_EQ(refusal(Method::MergePatch, R"({"kind": "B"})", subject), "422 patch-changes-kind");
  EXPECT_EQ(refusal(Method::StrategicMergePatch, "{}", subject), "415 patch-unsupported");
}

}  // namespace
}  // namespace kubelith::merge
