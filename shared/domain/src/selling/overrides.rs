//! What staff have decided about one product's offer, whatever the rules say.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::require_one_line;
use crate::{InvalidValue, Won};

const MAX_NAME_CHARS: usize = 200;

/// What staff have set by hand. It outlasts new rules, a removal and a move to another seller.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Overrides {
    hidden: bool,
    #[schema(value_type = Option<u64>)]
    price: Option<Won>,
    name: Option<String>,
}

impl Overrides {
    pub fn is_hidden(&self) -> bool {
        self.hidden
    }

    pub fn price(&self) -> Option<Won> {
        self.price
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn set_hidden(&mut self, hidden: bool) {
        self.hidden = hidden;
    }

    pub fn pin_price(&mut self, price: Option<Won>) {
        self.price = price;
    }

    pub fn rename(&mut self, name: Option<&str>) -> Result<(), InvalidValue> {
        name.into_iter().try_for_each(|name| require_one_line("name", name, MAX_NAME_CHARS))?;
        self.name = name.map(|name| name.trim().to_owned());
        Ok(())
    }
}
