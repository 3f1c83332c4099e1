#include "core/admission/claims.h"

#include "core/base/text.h"

namespace kubelith::admission {
namespace {

std::string account_of(const Charge& charge) { return concat(charge.space, '\n', charge.quota, '\n', charge.resource); }

}  // namespace

bool Ledger::fit(const std::vector<Charge>& charges, std::vector<Finding>& refusals) const {
  const size_t earlier = refusals.size();
  for (const Charge& charge : charges) {
    const auto spent = spent_.find(account_of(charge));
    const Quantity by_others = spent != spent_.end() ? spent->second : Quantity();
    if (charge.amount.sign() <= 0 || charge.used + by_others + charge.amount <= charge.hard) continue;
    refusals.push_back(charge.refusal);
    refusals.back().message +=
        concat(": of ", charge.hard.to_string(), ", the cluster uses ", charge.used.to_string(),
               " and earlier objects of this run take ", by_others.to_string(), "; ask for less, or raise the quota");
  }
  return refusals.size() == earlier;
}

void Ledger::take(const std::vector<Charge>& charges) {
  for (const Charge& charge : charges) spent_[account_of(charge)] += charge.amount;
}

void Ledger::settle(const Claims& claims, std::vector<Finding>& errors, std::vector<Finding>& pods) {
  if (!errors.empty()) return;
  fit(claims.charges, errors);
  for (const Reservation& reservation : claims.reservations) {
    const auto holder = holders_.find(reservation.key);
    if (holder == holders_.end()) continue;
    errors.push_back(reservation.refusal);
    errors.back().message += concat(" (", holder->second, ", earlier in this run)");
  }
  if (!errors.empty()) return;
  for (const Reservation& reservation : claims.reservations) holders_.emplace(reservation.key, reservation.holder);
  take(claims.charges);
  if (pods.empty() && fit(claims.charges_of_pods, pods)) take(claims.charges_of_pods);
}

}  // namespace kubelith::admission
