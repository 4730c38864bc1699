//! The two ways in which the domain refuses: a value that is not valid, and a step that is not allowed now.

use std::{borrow::Cow, fmt::Display};

use strum::VariantArray;

use crate::{Obstacle, Rule};

/// A value that breaks a rule. `field` is its name in the public contract.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{field} {rule}")]
pub struct InvalidValue {
    pub field: Cow<'static, str>,
    pub rule: Rule,
}

impl InvalidValue {
    pub fn new(field: impl Into<Cow<'static, str>>, rule: Rule) -> Self {
        Self { field: field.into(), rule }
    }

    /// The same, as a field of `parent`.
    #[must_use]
    pub fn within(self, parent: impl Display) -> Self {
        Self::new(format!("{parent}.{}", self.field), self.rule)
    }
}

/// An action that an aggregate's state does not allow.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot {action}: {obstacle}")]
pub struct IllegalTransition {
    pub action: &'static str,
    pub obstacle: Obstacle,
}

impl IllegalTransition {
    pub fn new(action: &'static str, obstacle: Obstacle) -> Self {
        Self { action, obstacle }
    }
}

pub(crate) fn require_status<S>(action: &'static str, status: S, allowed: &[S]) -> Result<(), IllegalTransition>
where
    S: PartialEq + Display,
{
    if allowed.contains(&status) { Ok(()) } else { Err(IllegalTransition::new(action, Obstacle::status(status))) }
}

/// A number that is not given passes.
pub(crate) fn require_between(
    field: &'static str,
    number: Option<u64>,
    min: u64,
    max: u64,
) -> Result<(), InvalidValue> {
    let is_valid = number.is_none_or(|number| (min..=max).contains(&number));
    if is_valid { Ok(()) } else { Err(InvalidValue::new(field, Rule::WholeNumber { min, max })) }
}

pub(crate) fn require_one_line(
    field: impl Into<Cow<'static, str>>,
    text: &str,
    max: usize,
) -> Result<(), InvalidValue> {
    let is_valid = (1..=max).contains(&text.trim().chars().count()) && !text.contains(char::is_control);
    if is_valid { Ok(()) } else { Err(InvalidValue::new(field, Rule::OneLine { max })) }
}

/// Shortens outside text, so that often-written records stay within one write unit.
pub(crate) fn shorten(cause: &str) -> String {
    const MAX_BYTES: usize = 320;
    let kept = &cause[..cause.floor_char_boundary(MAX_BYTES)];
    if kept.len() < cause.len() { format!("{kept}…") } else { kept.to_owned() }
}

/// The error for text that names no variant of `E`. These give `strum` the field's public name.
pub(crate) fn unknown_status<E: VariantArray + Display>(_: &str) -> InvalidValue {
    not_one_of("status", E::VARIANTS)
}

pub(crate) fn unknown_type<E: VariantArray + Display>(_: &str) -> InvalidValue {
    not_one_of("type", E::VARIANTS)
}

pub(crate) fn unknown_mode<E: VariantArray + Display>(_: &str) -> InvalidValue {
    not_one_of("mode", E::VARIANTS)
}

pub(crate) fn unknown_listing<E: VariantArray + Display>(_: &str) -> InvalidValue {
    not_one_of("listing", E::VARIANTS)
}

pub(crate) fn unknown_role<E: VariantArray + Display>(_: &str) -> InvalidValue {
    not_one_of("role", E::VARIANTS)
}

fn not_one_of(field: &'static str, variants: &[impl Display]) -> InvalidValue {
    InvalidValue::new(field, Rule::one_of(variants))
}
