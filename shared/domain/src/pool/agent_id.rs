//! The pool's agents are a fixed set, so an agent's number gives its user-agent string.

use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::{InvalidValue, Rule};

const PLATFORMS: [&str; 5] = [
    "Linux; Android 14; SM-S921N",
    "Linux; Android 14; SM-S918N",
    "Linux; Android 13; SM-G991N",
    "Linux; Android 13; SM-A536N",
    "Linux; Android 15; Pixel 9",
];

/// One of the pool's agents, numbered from 1.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display, SerializeDisplay, DeserializeFromStr,
)]
pub struct AgentId(u8);

impl AgentId {
    pub const POOL_SIZE: u8 = 50;
    pub const FIRST: Self = Self(1);

    pub fn all() -> impl Iterator<Item = Self> {
        (1..=Self::POOL_SIZE).map(Self)
    }

    pub fn new(number: u8) -> Result<Self, InvalidValue> {
        if (1..=Self::POOL_SIZE).contains(&number) {
            Ok(Self(number))
        } else {
            Err(InvalidValue::new("userAgentId", Rule::WholeNumber { min: 1, max: Self::POOL_SIZE.into() }))
        }
    }

    pub fn get(self) -> u8 {
        self.0
    }

    /// Its place in a list of all agents.
    pub fn index(self) -> usize {
        usize::from(self.0 - 1)
    }

    pub fn user_agent(self) -> String {
        let (platform, chrome) = (PLATFORMS[self.index() % PLATFORMS.len()], 131 + self.index() / PLATFORMS.len());
        format!(
            "Mozilla/5.0 ({platform}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{chrome}.0.0.0 Mobile Safari/537.36"
        )
    }
}

impl FromStr for AgentId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        Self::new(text.parse().unwrap_or(0))
    }
}
