use serde_with::{As, DisplayFromStr};

/// Writes and reads one of the domain's enums by its public name.
pub(crate) type AsText = As<DisplayFromStr>;
pub(crate) type AsOptionalText = As<Option<DisplayFromStr>>;
