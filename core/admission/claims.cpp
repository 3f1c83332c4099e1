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
    const Quantity needed = charge.amount + charge.surge;
    if (needed.sign() <= 0 || charge.used + by_others + needed <= charge.hard) continue;
    refusals.push_back(charge.refusal);
    refusals.back().message +=
        concat(": of ", charge.hard.to_string(), ", the cluster uses ", charge.used.to_string(),
               by_others.is_zero() ? "" : concat(" and earlier objects of this run take ", by_others.to_string()),
               "; ask for less, or raise the quota");
  }
  return refusals.size() == earlier;
}

void Ledger::take(const std::vector<Charge>& charges) {
  for (const Charge& charge : charges) spent_[account_of(charge)] += charge.amount;
}

void Ledger::settle(const Claims& claims, Report& report, std::vector<Finding>& pods) {
  if (!report.errors.empty()) return;
  for (const Reservation& reservation : claims.reservations) {
    const auto holder = holders_.find(reservation.key);
    if (holder == holders_.end()) continue;
    const bool replaces = reservation.refusal.reason == Reason::Warning;
    Finding& finding = (replaces ? report.warnings : report.errors).emplace_back(reservation.refusal);
    finding.message += concat(" (", holder->second, holder->second.empty() ? "" : ", ", "earlier in this run)");
    if (replaces) return;
  }
  if (!report.errors.empty() || !fit(claims.charges, report.errors)) return;
  for (const Reservation& reservation : claims.reservations) holders_.emplace(reservation.key, reservation.holder);
  take(claims.charges);
  if (pods.empty() && fit(claims.charges_of_pods, pods)) take(claims.charges_of_pods);
}

}  // namespace kubelith::admission
