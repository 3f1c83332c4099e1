// What calls cost at run time.
#include "core/cel/cost.h"

#include "core/base/byte_vectors.h"
#include "core/base/text.h"
#include "core/cel/library.h"

namespace kubelith::cel {
namespace {

Datum unwrapped(Datum value) {
  while (value.is(Kind::Optional) && value.content<Datum>() != nullptr) value = *value.content<Datum>();
  return value;
}

// The size, or anything from `enough` up if it is that large.
uint64_t size_of(Context& context, Datum value, uint64_t enough = UINT32_MAX) {
  switch (value.kind()) {
    case Kind::String: {
      const std::string_view text = value.text().substr(0, 4 * enough);
      context.scan(text);
      return count_characters(text);
    }
    case Kind::Bytes: return value.text().size();
    case Kind::List:
    case Kind::Map: return value.count();
    case Kind::Ip:
    case Kind::Cidr: return opaque_size(value);
    default: return 1;
  }
}

uint64_t traversal_cost(Context& context, Datum value, int depth_left = 500) {
  context.visit();
  if (value.is(Kind::String) || value.is(Kind::Bytes)) {
    return rounded_down(static_cast<double>(value.text().size()) * kScanFactor);
  }
  if (!(value.is(Kind::List) || value.is(Kind::Map)) || depth_left == 0) return 1;
  uint64_t cost = 0;
  for (size_t i = 0; i < value.count(); ++i) {
    if (value.is(Kind::Map)) cost += traversal_cost(context, value.key(i), depth_left - 1);
    const Datum inner = value.is(Kind::Map) ? value.value(context.arena(), i) : value.item(context.arena(), i);
    cost += traversal_cost(context, inner, depth_left - 1);
  }
  return cost;
}

uint64_t new_list_cost(uint64_t size, double cost_per_item) {
  return sum(rounded_down(static_cast<double>(size) * cost_per_item), kListCost + 1);
}

uint64_t pairwise_cost(Context& context, Datum list) {
  const Datum first = list.count() > 0 ? list.item(context.arena(), 0) : Datum();
  const bool is_text = first.is(Kind::String) || first.is(Kind::Bytes);
  return new_list_cost(product(list.count(), list.count()), is_text ? 2 + kScanFactor : 2);
}

uint64_t smaller_size(Context& context, Datum left, Datum right) {
  if (left.is(Kind::String) && (!right.is(Kind::String) || right.text().size() < left.text().size())) {
    std::swap(left, right);
  }
  const uint64_t size = size_of(context, left);
  return std::min(size, size_of(context, right, size));
}

Price price_of(const Call& call) {
  const Price price = call.candidate.overload->price;
  return price < Price::Traverse && call.node.candidates.size() > 1 ? Price::Unit : price;
}

}  // namespace

uint64_t cost_of_equality(Context& context, Datum left, Datum right) {
  if (left.is(Kind::String) && right.is(Kind::String)) {
    const auto [shorter, longer] = left.text().size() <= right.text().size() ? std::pair(left.text(), right.text())
                                                                             : std::pair(right.text(), left.text());
    const auto is_wide = [](ByteVector c) { return c < 0; };
    if (!any_byte(shorter, is_wide) && !any_byte(longer.substr(0, shorter.size()), is_wide)) {
      context.scan(shorter);
      return scan_cost(shorter.size());
    }
  }
  if (left.kind() >= Kind::Quantity && left.kind() <= Kind::Format) return 1;
  return scan_cost(smaller_size(context, unwrapped(left), unwrapped(right)));
}

uint64_t cost_before(const Call& call) {
  const auto size = [&](size_t index) { return size_of(call.context, call[index]); };
  const Price price = price_of(call);
  switch (price) {
    case Price::Compare:
      return call[0].is(Kind::String) || call[0].is(Kind::Bytes) ? cost_of_equality(call.context, call[0], call[1]) : 1;
    case Price::Concatenate: return scan_cost(size(0) + size(1));
    case Price::InList: return size(1);
    case Price::Affix:
    case Price::Format:
    case Price::ToBytes:
    case Price::FromBytes:
    case Price::Quote:
    case Price::Copy:
    case Price::Parse: return scan_cost(size(0));
    case Price::ParseAndPrint:
    case Price::Replace:
    case Price::Split: return scaled(size(0), 2 * kScanFactor);
    case Price::Contains: return scan_cost(size(0)) * scan_cost(size(1));
    case Price::Matches:
    case Price::Find: return match_cost(size(0), size(1));
    case Price::Validate: return match_cost(size(1), opaque_size(call[0]));
    case Price::SetRelation:
    case Price::SetEquivalence: return 1 + size(0) * size(1) * (price == Price::SetEquivalence ? 2 : 1);
    case Price::Flatten:
      return new_list_cost(size(0), call.count() > 1 ? static_cast<double>(std::max<int64_t>(call[1].as_int(), 0)) : 1);
    case Price::Distinct:
    case Price::Sort: return pairwise_cost(call.context, call.arguments.back());
    case Price::Traverse: return traversal_cost(call.context, call[0]);
    case Price::ContainsIp:
    case Price::ContainsCidr:
      return containment_cost(price == Price::ContainsCidr, size(0)) +
             (call[1].is(Kind::String) ? scan_cost(size(1)) : 0);
    case Price::Slice:
    case Price::Range:
    case Price::Reverse:
    case Price::Join: return 0;
    default: return 1;
  }
}

uint64_t cost_after(const Call& call, Datum result) {
  switch (price_of(call)) {
    case Price::Slice:
    case Price::Range:
    case Price::Reverse: return new_list_cost(size_of(call.context, result), 1);
    case Price::Join: return scaled(size_of(call.context, result), 2 * kScanFactor);
    default: return 0;
  }
}

}  // namespace kubelith::cel
