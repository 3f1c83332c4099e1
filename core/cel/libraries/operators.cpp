#include <algorithm>

#include "core/base/text.h"
#include "core/cel/library.h"

namespace kubelith::cel {
namespace {

using enum Style;

// `apply` computes into its third argument, of either integer type, and says whether that overflowed.
template <class Apply>
Datum checked(Datum left, Datum right, Apply apply) {
  if (left.is(Kind::Uint)) {
    uint64_t result = 0;
    return apply(left.as_uint(), right.as_uint(), &result) ? overflow() : Datum::unsigned_integer(result);
  }
  int64_t result = 0;
  if (apply(left.as_int(), right.as_int(), &result)) return overflow();
  return left.is(Kind::Duration) ? Datum::duration(result) : Datum::integer(result);
}

Datum shift(Datum time, int64_t duration, int sign) {
  return checked_timestamp(time.as_int() + sign * (duration / kNanosPerSecond),
                           time.nanos() + sign * (duration % kNanosPerSecond), time.utc_offset_minutes());
}

Datum concatenate(Context& context, Datum left, Datum right) {
  const std::span<char> room = context.allocate<char>(left.text().size() + right.text().size());
  std::copy(right.text().begin(), right.text().end(), std::copy(left.text().begin(), left.text().end(), room.begin()));
  const std::string_view text(room.data(), room.size());
  return left.is(Kind::String) ? Datum::string(text) : Datum::bytes(text);
}

Datum plus(const Call& call) { return add(call.context, call[0], call[1]); }

Datum minus(const Call& call) {
  const Datum left = call[0];
  const Datum right = call[1];
  if (left.is(Kind::Double)) return Datum::number(left.as_double() - right.as_double());
  if (!left.is(Kind::Timestamp)) {
    return checked(left, right, [](auto a, auto b, auto* result) { return __builtin_sub_overflow(a, b, result); });
  }
  if (right.is(Kind::Duration)) return shift(left, right.as_int(), -1);
  int64_t nanos = 0;
  const bool overflows = __builtin_mul_overflow(left.as_int() - right.as_int(), kNanosPerSecond, &nanos) ||
                         __builtin_add_overflow(nanos, int64_t{left.nanos()} - right.nanos(), &nanos);
  return overflows ? overflow() : Datum::duration(nanos);
}

Datum times(const Call& call) {
  if (call[0].is(Kind::Double)) return Datum::number(call[0].as_double() * call[1].as_double());
  return checked(call[0], call[1], [](auto a, auto b, auto* result) { return __builtin_mul_overflow(a, b, result); });
}

Datum divide(const Call& call) {
  if (call[0].is(Kind::Double)) return Datum::number(call[0].as_double() / call[1].as_double());
  if (call[1].as_uint() == 0) return Datum::error("division by zero");
  if (call[0].is(Kind::Int) && call[0].as_int() == INT64_MIN && call[1].as_int() == -1) return overflow();
  const bool wants_remainder = call.node.name == "%";
  return checked(call[0], call[1], [&](auto a, auto b, auto* result) {
    *result = wants_remainder ? a % b : a / b;
    return false;
  });
}

Datum negate(const Call& call) {
  if (call[0].is(Kind::Double)) return Datum::number(-call[0].as_double());
  return call[0].as_int() == INT64_MIN ? overflow() : Datum::integer(-call[0].as_int());
}

template <bool IfLess, bool IfEqual, bool IfGreater>
Datum relation(const Call& call) {
  if (call[0].is(Kind::String) || call[0].is(Kind::Bytes))
    call.context.scan(call.text(0).substr(0, call.text(1).size()));
  const Datum order = compare(call[0], call[1]);
  if (order.is(Kind::Error)) return order;
  return Datum::boolean(order.as_int() < 0 ? IfLess : order.as_int() == 0 ? IfEqual : IfGreater);
}

Datum in_list(const Call& call) { return list_contains(call.context, call[1], call[0]); }

Datum in_map(const Call& call) {
  if (call[0].is(Kind::String)) call.context.scan(call.text(0));
  Datum found;
  if (!call[1].find(call.arena(), call[0], found)) return Datum::boolean(false);
  if (call[1].is_in_document()) return found.is(Kind::Error) ? found : Datum::boolean(true);
  // A map with a fallback yields a value for any key, even a none, but holds only its own keys.
  if (!call[1].find(call.arena(), Datum::none(), found)) return Datum::boolean(true);
  for (size_t i = 0; i < call[1].count(); ++i) {
    call.context.visit();
    if (key_order(call[1].key(i), call[0]) == 0) return Datum::boolean(true);
  }
  return Datum::boolean(false);
}

Datum size(const Call& call) {
  if (call[0].is(Kind::Bytes)) return Datum::integer(static_cast<int64_t>(call.text(0).size()));
  if (!call[0].is(Kind::String)) return Datum::integer(static_cast<int64_t>(call[0].count()));
  call.context.scan(call.text(0));
  return Datum::integer(static_cast<int64_t>(count_characters(call.text(0))));
}

constexpr Instance kNumbers[] = {{&kInt}, {&kUint}, {&kDouble}};
constexpr Instance kIntegers[] = {{&kInt}, {&kUint}};
constexpr Instance kSigned[] = {{&kInt}, {&kDouble}};
constexpr Instance kAmounts[] = {{&kInt}, {&kUint}, {&kDouble}, {&kDuration}};
constexpr Instance kTexts[] = {{&kString}, {&kBytes}};
constexpr Instance kOrdered[] = {{&kInt, &kInt},     {&kString, &kString},     {&kDouble, &kDouble},
                                 {&kInt, &kDouble},  {&kDouble, &kInt},        {&kUint, &kUint},
                                 {&kInt, &kUint},    {&kUint, &kInt},          {&kUint, &kDouble},
                                 {&kDouble, &kUint}, {&kDuration, &kDuration}, {&kTimestamp, &kTimestamp},
                                 {&kBool, &kBool},   {&kBytes, &kBytes}};

constexpr Overload kOperators[] = {
    {"==", Global, {&kT, &kT}, &kBool, nullptr},
    {"!=", Global, {&kT, &kT}, &kBool, nullptr},
    {"?:", Global, {&kBool, &kT, &kT}, &kT, nullptr},
    {"[]", Global, {&kListOfT, &kInt}, &kT, nullptr, Price::IndexList},
    {"[]", Global, {&kMapOfTU, &kT}, &kU, nullptr, Price::IndexMap},
    {"!", Global, {&kBool}, &kBool, [](const Call& call) { return Datum::boolean(!call[0].as_bool()); }},
    {"<", Global, {&kT, &kU}, &kBool, relation<true, false, false>, Price::Compare, kOrdered},
    {"<=", Global, {&kT, &kU}, &kBool, relation<true, true, false>, Price::Compare, kOrdered},
    {">", Global, {&kT, &kU}, &kBool, relation<false, false, true>, Price::Compare, kOrdered},
    {">=", Global, {&kT, &kU}, &kBool, relation<false, true, true>, Price::Compare, kOrdered},
    {"+", Global, {&kT, &kT}, &kT, plus, Price::Concatenate, kTexts},
    {"+", Global, {&kT, &kT}, &kT, plus, Price::Unit, kAmounts},
    {"+", Global, {&kListOfT, &kListOfT}, &kListOfT, plus, Price::ConcatenateLists},
    {"+", Global, {&kTimestamp, &kDuration}, &kTimestamp, plus},
    {"+", Global, {&kDuration, &kTimestamp}, &kTimestamp, plus},
    {"-", Global, {&kT, &kT}, &kT, minus, Price::Unit, kAmounts},
    {"-", Global, {&kTimestamp, &kDuration}, &kTimestamp, minus},
    {"-", Global, {&kTimestamp, &kTimestamp}, &kDuration, minus},
    {"-", Global, {&kT}, &kT, negate, Price::Unit, kSigned},
    {"*", Global, {&kT, &kT}, &kT, times, Price::Unit, kNumbers},
    {"/", Global, {&kT, &kT}, &kT, divide, Price::Unit, kNumbers},
    {"%", Global, {&kT, &kT}, &kT, divide, Price::Unit, kIntegers},
    {"in", Global, {&kT, &kListOfT}, &kBool, in_list, Price::InList},
    {"in", Global, {&kT, &kMapOfTU}, &kBool, in_map},
    {"size", Global, {&kT}, &kInt, size, Price::Unit, kTexts},
    {"size", Global, {&kListOfT}, &kInt, size},
    {"size", Global, {&kMapOfTU}, &kInt, size},
    {"size", Member, {&kT}, &kInt, size, Price::Unit, kTexts},
    {"size", Member, {&kListOfT}, &kInt, size},
    {"size", Member, {&kMapOfTU}, &kInt, size},
};

}  // namespace

Datum add(Context& context, Datum left, Datum right) {
  if (left.is(Kind::Timestamp) && right.is(Kind::Duration)) return shift(left, right.as_int(), 1);
  if (left.is(Kind::Duration) && right.is(Kind::Timestamp)) return shift(right, left.as_int(), 1);
  if (left.kind() != right.kind()) return right.is(Kind::Error) ? right : no_overload();
  if (left.is(Kind::Double)) return Datum::number(left.as_double() + right.as_double());
  if (left.is(Kind::String) || left.is(Kind::Bytes)) return concatenate(context, left, right);
  if (left.is(Kind::List)) return concatenate_lists(context, left, right);
  return checked(left, right, [](auto a, auto b, auto* result) { return __builtin_add_overflow(a, b, result); });
}

std::span<const Overload> operator_library() { return kOperators; }

}  // namespace kubelith::cel
