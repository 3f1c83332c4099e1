#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/cel/cel.h"

namespace kubelith::cel {
namespace {

// As a policy's variables do, it gains one field at a time.
class WideObject : public testing::Test {
 protected:
  static constexpr size_t kCount = 20'000;

  WideObject() {
    for (size_t i = 0; i < kCount; ++i) {
      fields_.push_back({arena_.copy("v" + std::to_string(i)), i % 2 == 0 ? &kInt : &kString});
      type_.set_fields(arena_, fields_);
    }
  }

  Arena arena_;
  std::vector<Field> fields_;
  Type type_ = object_of("wide", {});
};

TEST_F(WideObject, FindsEachFieldInAFewComparisons) {
  size_t comparisons = 0;
  for (size_t i = 0; i < kCount; ++i) {
    bool is_found = false;
    type_.index.search(fields_[i].name, [&](size_t position) {
      ++comparisons;
      return is_found = position == i;
    });
    ASSERT_TRUE(is_found) << i;
  }
  EXPECT_LT(comparisons, 3 * kCount);
}

TEST_F(WideObject, GivesExpressionsTheTypesOfItsFields) {
  const Variable variable{"self", &type_};
  const Environment environment{.variables = {&variable, 1}};
  EXPECT_EQ(Program::compile("self.v0", environment).result_type().kind, Kind::Int);
  EXPECT_EQ(Program::compile("self.v19999", environment).result_type().kind, Kind::String);
  EXPECT_NE(Program::compile("self.v20000", environment).error(), nullptr);
}

}  // namespace
}  // namespace kubelith::cel
