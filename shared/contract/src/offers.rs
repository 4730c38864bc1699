//! Offer rules and staff's overrides. The rules, the offer and the preview are the domain's own types.

pub use crawler_domain::{Condition, Margin, Offer, OfferPreview, OfferRules, Overrides, PriceMove, Withheld};
use serde::{Deserialize, Serialize};
use serde_with::rust::double_option;
use serde_with::skip_serializing_none;
use utoipa::{IntoParams, ToSchema};

/// A field that is left out stays as it is, and `null` ends its override.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OverridesPatch {
    #[serde(default, deserialize_with = "double_option::deserialize")]
    pub hidden: Option<Option<bool>>,
    #[serde(default, deserialize_with = "double_option::deserialize")]
    #[schema(minimum = 1, maximum = 9_007_199_254_740_991_u64)]
    pub price: Option<Option<u64>>,
    #[serde(default, deserialize_with = "double_option::deserialize")]
    #[schema(min_length = 1, max_length = 200)]
    pub name: Option<Option<String>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct PreviewQuery {
    /// The `nextCursor` of the part before.
    pub cursor: Option<String>,
}
