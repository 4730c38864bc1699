//! A guest token. It is stored only encrypted, and is never shown.

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{InvalidValue, Micros, Rule, Time};

/// A guest token and the cookies that go with it. `Debug` shows neither.
#[derive(Clone, Debug)]
pub struct Token {
    bearer: SecretString,
    cookies: SecretString,
}

impl Token {
    pub fn new(bearer: &str, cookies: &str) -> Result<Self, InvalidValue> {
        let fits_a_header = |text: &str| text.len() <= 8192 && text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        if bearer.trim().is_empty() || !fits_a_header(bearer) || !fits_a_header(cookies) {
            return Err(InvalidValue::new("token", Rule::format("1 to 8192 printable ASCII characters")));
        }
        Ok(Self { bearer: bearer.into(), cookies: cookies.into() })
    }

    pub fn expose_bearer(&self) -> &str {
        self.bearer.expose_secret()
    }

    pub fn expose_cookies(&self) -> &str {
        self.cookies.expose_secret()
    }
}

/// A token as it is stored: encrypted.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SealedToken {
    pub ciphertext: String,
    #[serde_as(as = "Micros")]
    pub issued_at: Time,
    #[serde_as(as = "Micros")]
    pub expires_at: Time,
}
