//! Judges each line of a basket, from its product's check and what other baskets have reserved.

use std::collections::BTreeMap;

use crawler_contract::Check;
use crawler_domain::{
    Availability, Basket, CheckReason, InvalidValue, ItemNo, LineRefusal, OrderLine, ReservationId, ReservedLine, Rule,
    Sale, Time, Won,
};
use crawler_store::StoredProduct;

pub(super) enum Verdict {
    Reserved(ReservedLine),
    Refused(LineRefusal),
    Unknown(CheckReason),
}

/// One for each line. An item that is not known has no check. The products are left as they are.
pub(super) fn judge(
    id: &ReservationId,
    basket: &Basket,
    checks: &[Check],
    products: &[StoredProduct],
    now: Time,
) -> Result<Vec<Verdict>, InvalidValue> {
    // Each line sees what those before it have taken, but not what this id held before.
    let mut sales = BTreeMap::<ItemNo, Sale>::new();
    let mut judge_line = |line: OrderLine| {
        let check = checks.iter().find(|check| check.item_no == line.item_no.get());
        let stored = products.iter().find(|stored| stored.product.entry.item_no == line.item_no);
        let snapshot =
            stored.filter(|stored| stored.product.is_announced()).and_then(|stored| stored.product.snapshot());
        let (Some(check), Some(stored), Some(snapshot)) = (check, stored, snapshot) else {
            return Ok(Verdict::Refused(LineRefusal::Gone));
        };
        if line.option_no.is_none() && snapshot.options.len() > 1 {
            return Err(InvalidValue::new("optionNo", Rule::Required));
        }
        match check.reason {
            Some(reason) if reason.availability() == Availability::Gone => {
                return Ok(Verdict::Refused(LineRefusal::Gone));
            }
            Some(reason) => return Ok(Verdict::Unknown(reason)),
            None => {}
        }
        let sale = sales.entry(line.item_no).or_insert_with(|| {
            let mut sale = stored.sale.clone();
            sale.release(&stored.product, now);
            sale.give_back(id);
            sale
        });
        let live = snapshot.priced_at(Won::new(check.price)?);
        Ok(sale
            .reserve(id, line, &live, &stored.terms, basket.held_until(now))
            .map_or_else(Verdict::Refused, Verdict::Reserved))
    };
    let lines = basket.lines().iter().enumerate();
    lines
        .map(|(index, &line)| judge_line(line).map_err(|invalid| invalid.within(format_args!("lines[{index}]"))))
        .collect()
}
