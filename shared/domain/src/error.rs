//! The two ways in which the domain refuses: a value that is not valid, and a step that is not allowed now.

use std::fmt::Display;

use strum::VariantArray;

/// A value that breaks a rule. `field` is its name in the public contract.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} {rule}")]
pub struct InvalidValue {
    pub field: &'static str,
    pub rule: String,
}

impl InvalidValue {
    pub fn new(field: &'static str, rule: impl Into<String>) -> Self {
        Self { field, rule: rule.into() }
    }
}

/// An action that an aggregate's state does not allow.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot {action}: {reason}")]
pub struct IllegalTransition {
    pub action: &'static str,
    pub reason: String,
}

impl IllegalTransition {
    pub fn new(action: &'static str, reason: impl Into<String>) -> Self {
        Self { action, reason: reason.into() }
    }
}

pub(crate) fn require_status<S>(action: &'static str, status: S, allowed: &[S]) -> Result<(), IllegalTransition>
where
    S: PartialEq + Display,
{
    if allowed.contains(&status) {
        Ok(())
    } else {
        Err(IllegalTransition::new(action, format!("its status is {status}")))
    }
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
    let names: Vec<_> = variants.iter().map(ToString::to_string).collect();
    InvalidValue::new(field, format!("must be one of {}", names.join(", ")))
}
