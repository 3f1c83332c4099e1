// Functions of lists, of lists taken as sets, and of optionals.
#include <algorithm>
#include <numeric>

#include "core/cel/library.h"

namespace kubelith::cel {
namespace {

using enum Style;

std::span<Datum> copy_items(const Call& call, Datum list, size_t start, size_t end) {
  const std::span<Datum> items = call.context.allocate<Datum>(end - start);
  for (size_t i = start; i < end; ++i) items[i - start] = list.item(call.arena(), i);
  return items;
}
std::span<Datum> copy_items(const Call& call, Datum list) { return copy_items(call, list, 0, list.count()); }

bool has_order(Datum value) { return value.kind() >= Kind::Bool && value.kind() <= Kind::Timestamp; }
// False also where the two have no order.
bool exceeds(Datum a, Datum b) {
  const Datum order = compare(a, b);
  return order.is(Kind::Int) && order.as_int() > 0;
}

Datum is_sorted(const Call& call) {
  Datum previous;
  for (size_t i = 0; i < call[0].count(); ++i) {
    const Datum item = call[0].item(call.arena(), i);
    if (!has_order(item)) return no_overload();
    if (exceeds(previous, item)) return Datum::boolean(false);
    previous = item;
  }
  return Datum::boolean(true);
}

Datum total(const Call& call) {
  Datum result = Datum::opaque(call.candidate.element, nullptr);  // the zero of that kind
  for (size_t i = 0; i < call[0].count() && !result.is(Kind::Error); ++i) {
    result = add(call.context, result, call[0].item(call.arena(), i));
  }
  return result;
}

template <bool kWantsLargest>
Datum extreme(const Call& call) {
  Datum best = Datum::error("an empty list has no smallest or largest item");
  for (size_t i = 0; i < call[0].count(); ++i) {
    const Datum item = call[0].item(call.arena(), i);
    if (!has_order(item)) return no_overload();
    if (i == 0 || (kWantsLargest ? exceeds(item, best) : exceeds(best, item))) best = item;
  }
  return best;
}

template <bool kFromEnd>
Datum position_of(const Call& call) {
  const size_t count = call[0].count();
  for (size_t turn = 0; turn < count; ++turn) {
    const size_t i = kFromEnd ? count - 1 - turn : turn;
    if (equals(call.context, call[0].item(call.arena(), i), call[1]).is_true()) {
      return Datum::integer(static_cast<int64_t>(i));
    }
  }
  return Datum::integer(-1);
}

Datum includes(const Call& call) {
  return Datum::boolean(call[0].is(Kind::List) ? position_of<false>(call).as_int() >= 0
                                               : equals(call.context, call[0], call[1]).is_true());
}

Datum holds_all(const Call& call, Datum list, Datum wanted) {
  for (size_t i = 0; i < wanted.count(); ++i) {
    const Datum found = list_contains(call.context, list, wanted.item(call.arena(), i));
    if (!found.is_true()) return found;
  }
  return Datum::boolean(true);
}

Datum set_contains(const Call& call) { return holds_all(call, call[0], call[1]); }

Datum set_equivalent(const Call& call) {
  const Datum forwards = holds_all(call, call[0], call[1]);
  return forwards.is_true() ? holds_all(call, call[1], call[0]) : forwards;
}

Datum set_intersects(const Call& call) {
  for (size_t i = 0; i < call[0].count() && call[1].count() > 0; ++i) {
    if (list_contains(call.context, call[1], call[0].item(call.arena(), i)).is_true()) return Datum::boolean(true);
  }
  return Datum::boolean(false);
}

Datum slice(const Call& call) {
  if (call[1].as_uint() > call[2].as_uint() || call[2].as_uint() > call[0].count()) {
    return Datum::error("the slice is outside the list");
  }
  return Datum::list(copy_items(call, call[0], call[1].as_uint(), call[2].as_uint()));
}

// A level at a time, so that deep lists need no recursion.
Datum flatten(const Call& call) {
  int64_t depth = call.count() > 1 ? call[1].as_int() : 1;
  if (depth < 0) return Datum::error("flatten() takes a depth of 0 or more");
  std::span<Datum> items = copy_items(call, call[0]);
  const auto is_list = [](Datum item) { return item.is(Kind::List); };
  for (; depth > 0 && std::any_of(items.begin(), items.end(), is_list); --depth) {
    size_t count = 0;
    for (const Datum item : items) count += is_list(item) ? item.count() : 1;
    const std::span<Datum> flatter = call.context.allocate<Datum>(count);
    auto next = flatter.begin();
    for (const Datum item : items) {
      if (!is_list(item)) *next++ = item;
      for (size_t i = 0; is_list(item) && i < item.count(); ++i) *next++ = item.item(call.arena(), i);
    }
    items = flatter;
  }
  return Datum::list(items);
}

// Sorts the first argument by the last, which may be the same list.
Datum sort(const Call& call) {
  const std::span<Datum> keys = copy_items(call, call.arguments.back());
  for (const Datum key : keys) {
    if (key.kind() != keys[0].kind()) return Datum::error("only values of one type can be sorted");
    if (key.is(Kind::String) || key.is(Kind::Bytes)) call.context.work(key.text().size());
  }
  std::vector<size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return key_order(keys[a], keys[b]) < 0; });
  for (size_t i = 0; i < order.size(); ++i) keys[i] = call[0].item(call.arena(), order[i]);
  return Datum::list(keys);
}

Datum range(const Call& call) {
  const std::span<Datum> items = call.context.allocate<Datum>(std::max<int64_t>(call[0].as_int(), 0));
  for (size_t i = 0; i < items.size(); ++i) items[i] = Datum::integer(static_cast<int64_t>(i));
  return Datum::list(items);
}

Datum reverse(const Call& call) {
  const std::span<Datum> items = copy_items(call, call[0]);
  std::reverse(items.begin(), items.end());
  return Datum::list(items);
}

Datum distinct(const Call& call) {
  const std::span<Datum> items = copy_items(call, call[0]);
  size_t kept = 0;
  for (const Datum item : items) {
    if (!list_contains(call.context, Datum::list(items.first(kept)), item).is_true()) items[kept++] = item;
  }
  return Datum::list(items.first(kept));
}

constexpr Instance kOrderedItems[] = {{&kInt},      {&kUint},      {&kDouble}, {&kBool},
                                      {&kDuration}, {&kTimestamp}, {&kString}, {&kBytes}};
constexpr Instance kSummableItems[] = {{&kInt}, {&kUint}, {&kDouble}, {&kDuration}};
constexpr Type kListOfInt = list_of(kInt);
constexpr Type kListOfLists = list_of(kListOfT);

constexpr Overload kLists[] = {
    {"isSorted", Member, {&kListOfT}, &kBool, is_sorted, Price::Traverse, kOrderedItems},
    {"sum", Member, {&kListOfT}, &kT, total, Price::Traverse, kSummableItems},
    {"min", Member, {&kListOfT}, &kT, extreme<false>, Price::Traverse, kOrderedItems},
    {"max", Member, {&kListOfT}, &kT, extreme<true>, Price::Traverse, kOrderedItems},
    {"indexOf", Member, {&kListOfT, &kT}, &kInt, position_of<false>, Price::Traverse},
    {"lastIndexOf", Member, {&kListOfT, &kT}, &kInt, position_of<true>, Price::Traverse},
    {"sets.contains", Global, {&kListOfT, &kListOfT}, &kBool, set_contains, Price::SetRelation},
    {"sets.equivalent", Global, {&kListOfT, &kListOfT}, &kBool, set_equivalent, Price::SetEquivalence},
    {"sets.intersects", Global, {&kListOfT, &kListOfT}, &kBool, set_intersects, Price::SetRelation},
    {"slice", Member, {&kListOfT, &kInt, &kInt}, &kListOfT, slice, Price::Slice, {}, 34},
    {"flatten", Member, {&kListOfLists}, &kListOfT, flatten, Price::Flatten, {}, 34},
    {"flatten", Member, {&kListOfDyn, &kInt}, &kListOfDyn, flatten, Price::Flatten, {}, 34},
    {"sort", Member, {&kListOfT}, &kListOfT, sort, Price::Sort, kOrderedItems, 34},
    {"@sortBy", Global, {&kListOfU, &kListOfT}, &kListOfU, sort, Price::Sort, kOrderedItems, 34},
    {"lists.range", Global, {&kInt}, &kListOfInt, range, Price::Range, {}, 34},
    {"reverse", Member, {&kListOfT}, &kListOfT, reverse, Price::Reverse, {}, 34},
    {"distinct", Member, {&kListOfT}, &kListOfT, distinct, Price::Distinct, {}, 34},
    {"includes", Member, {&kDyn, &kDyn}, &kBool, includes, Price::Traverse, {}, 37},
};

Datum some(const Call& call) { return Datum::some(call.arena(), call[0]); }

bool is_zero(Datum value) {
  constexpr int64_t kFirstSecond = -62'135'596'800;
  switch (value.kind()) {
    case Kind::Double: return value.as_double() == 0;
    case Kind::String:
    case Kind::Bytes: return value.text().empty();
    case Kind::Timestamp: return value.as_int() == kFirstSecond && value.nanos() == 0;
    case Kind::List:
    case Kind::Map:
      // The server never takes a part of a document for zero.
      return !value.is_in_document() && value.count() == 0;
    default: return value.kind() < Kind::List && value.as_uint() == 0;
  }
}

Datum some_unless_zero(const Call& call) { return is_zero(call[0]) ? Datum::none() : some(call); }
Datum has_value(const Call& call) { return Datum::boolean(call[0].content<Datum>() != nullptr); }
Datum value_of(const Call& call) {
  const Datum* value = call[0].content<Datum>();
  return value != nullptr ? *value : Datum::error("the optional has no value; test it with hasValue() first");
}

template <bool kWantsLast>
Datum end_item(const Call& call) {
  const size_t count = call[0].count();
  return count == 0 ? Datum::none() : Datum::some(call.arena(), call[0].item(call.arena(), kWantsLast ? count - 1 : 0));
}

Datum unwrap(const Call& call) {
  const std::span<Datum> items = copy_items(call, call[0]);
  size_t kept = 0;
  for (const Datum item : items) {
    if (!item.is(Kind::Optional)) return no_overload();
    if (item.content<Datum>() != nullptr) items[kept++] = *item.content<Datum>();
  }
  return Datum::list(items.first(kept));
}

constexpr Type kOptionalU = optional_of(kU);
constexpr Type kOptionalList = optional_of(kListOfT);
constexpr Type kOptionalMap = optional_of(kMapOfTU);
constexpr Type kListOfOptionals = list_of(kOptionalT);

constexpr Overload kOptionals[] = {
    {"optional.of", Global, {&kT}, &kOptionalT, some},
    {"optional.ofNonZeroValue", Global, {&kT}, &kOptionalT, some_unless_zero},
    {"optional.none", Global, {}, &kOptionalT, [](const Call&) { return Datum::none(); }},
    {"hasValue", Member, {&kOptionalT}, &kBool, has_value},
    {"value", Member, {&kOptionalT}, &kT, value_of},
    {"or", Member, {&kOptionalT, &kOptionalT}, &kOptionalT, nullptr},
    {"orValue", Member, {&kOptionalT, &kT}, &kT, nullptr},
    {"[]", Global, {&kOptionalList, &kInt}, &kOptionalT, nullptr},
    {"[]", Global, {&kOptionalMap, &kT}, &kOptionalU, nullptr},
    {"[?]", Global, {&kListOfT, &kInt}, &kOptionalT, nullptr},
    {"[?]", Global, {&kOptionalList, &kInt}, &kOptionalT, nullptr},
    {"[?]", Global, {&kMapOfTU, &kT}, &kOptionalU, nullptr},
    {"[?]", Global, {&kOptionalMap, &kT}, &kOptionalU, nullptr},
    // These came with the CEL library of 1.33, and that release accepts them at once.
    {"first", Member, {&kListOfT}, &kOptionalT, end_item<false>, Price::Unit, {}, 32},
    {"last", Member, {&kListOfT}, &kOptionalT, end_item<true>, Price::Unit, {}, 32},
    {"optional.unwrap", Global, {&kListOfOptionals}, &kListOfT, unwrap, Price::Unit, {}, 32},
    {"unwrapOpt", Member, {&kListOfOptionals}, &kListOfT, unwrap, Price::Unit, {}, 32},
};

}  // namespace

std::span<const Overload> list_library() { return kLists; }
std::span<const Overload> optional_library() { return kOptionals; }

}  // namespace kubelith::cel
