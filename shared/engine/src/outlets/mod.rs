//! The way out to each destination.

mod webhook;

use std::{collections::BTreeMap, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use crawler_domain::{
    Destination, DestinationKind, IllegalTransition, InvalidValue, Obstacle, OutboxId, Rule, Sealed, SigningSecrets,
    Target, Time,
};
use crawler_marketplace::parse_web_url;
use parking_lot::Mutex;
use url::Url;

pub use self::webhook::Webhook;
use crate::{Connector, DeliveryError, Message, Outlet, Sent, ServiceError, Vault, error::Result};

const MAX_URL_BYTES: usize = 2_000;
const MAX_BUS_NAME_BYTES: usize = 256;
const LOST_KEY: &str =
    "the key that encrypted its secret or URL is not there; rotate the secret, or give the URL again";

type Connections = BTreeMap<OutboxId, (Target, Arc<dyn Outlet>)>;

#[derive(Clone)]
pub struct Outlets {
    /// The destination in the settings.
    default: Option<(DestinationKind, Arc<dyn Outlet>)>,
    connector: Arc<dyn Connector>,
    vault: Option<Vault>,
    /// Kept, so that connections are used again.
    connections: Arc<Mutex<Connections>>,
}

impl Outlets {
    pub fn new(
        default: Option<(DestinationKind, Arc<dyn Outlet>)>,
        connector: Arc<dyn Connector>,
        vault: Option<Vault>,
    ) -> Self {
        Self { default, connector, vault, connections: Arc::default() }
    }

    pub fn default_kind(&self) -> Option<DestinationKind> {
        self.default.as_ref().map(|&(kind, _)| kind)
    }

    pub(crate) async fn send(&self, destination: &Destination, message: Message<'_>, now: Time) -> Sent {
        match self.open(destination, now) {
            Ok(outlet) => outlet.send(message, now).await,
            Err(cause) => Err(DeliveryError::Unreachable(cause)).into(),
        }
    }

    /// The error is the cause, for people to read.
    fn open(&self, destination: &Destination, now: Time) -> Result<Arc<dyn Outlet>, String> {
        let mut target = destination.target.clone();
        if let Target::Webhook { secrets, .. } = &mut target {
            secrets.drop_expired(now);
        }
        let mut connections = self.connections.lock();
        if let Some((_, outlet)) = connections.get(&destination.outbox).filter(|(known, _)| *known == target) {
            return Ok(outlet.clone());
        }
        let outlet = self.connect(destination.outbox, &target)?;
        connections.insert(destination.outbox, (target, outlet.clone()));
        Ok(outlet)
    }

    /// Checks the address, and returns a webhook's secret with it.
    pub(crate) fn new_target(
        &self,
        outbox: OutboxId,
        kind: DestinationKind,
        address: &str,
    ) -> Result<(Target, Option<String>)> {
        Ok(match kind {
            DestinationKind::Webhook => {
                let (url, password) = self.split_password(outbox, address)?;
                let (secret, current) = self.new_secret(outbox)?;
                (
                    Target::Webhook { url, password, secrets: SigningSecrets { current, previous: Vec::new() } },
                    Some(secret),
                )
            }
            DestinationKind::Slack => (Target::Slack { url: self.seal(outbox, checked_url(address)?.as_str())? }, None),
            DestinationKind::Bus => (Target::Bus { name: self.checked_bus(address)? }, None),
        })
    }

    /// A webhook keeps its secrets.
    pub(crate) fn change_address(&self, destination: &mut Destination, address: &str) -> Result<()> {
        match &mut destination.target {
            Target::Webhook { url, password, .. } => {
                (*url, *password) = self.split_password(destination.outbox, address)?;
            }
            target => *target = self.new_target(destination.outbox, target.kind(), address)?.0,
        }
        Ok(())
    }

    pub(crate) fn new_secret(&self, outbox: OutboxId) -> Result<(String, Sealed)> {
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|cause| ServiceError::new("making a secret", cause))?;
        let secret = format!("whsec_{}", BASE64_STANDARD.encode(key));
        let sealed = self.seal(outbox, &secret)?;
        Ok((secret, sealed))
    }

    fn connect(&self, outbox: OutboxId, target: &Target) -> Result<Arc<dyn Outlet>, String> {
        let open = |sealed| self.vault.as_ref().and_then(|vault| vault.open_text(outbox, sealed)).ok_or(LOST_KEY);
        match target {
            Target::Webhook { url, password, secrets } => {
                let mut url = parse_web_url(url).map_err(|rule| rule.to_string())?;
                url.set_password(password.as_ref().map(open).transpose()?.as_deref()).ok();
                let mut signing = vec![open(&secrets.current)?];
                // After a lost key, the rotation that mends it leaves a previous secret that cannot be opened.
                signing.extend(secrets.previous.iter().filter_map(|(secret, _)| open(secret).ok()));
                self.connector.webhook(url, &signing)
            }
            Target::Settings(_) => Ok(self.default.as_ref().ok_or("the settings name no destination")?.1.clone()),
            Target::Slack { url } => {
                self.connector.webhook(parse_web_url(&open(url)?).map_err(|rule| rule.to_string())?, &[])
            }
            Target::Bus { name } => self.connector.bus(name).ok_or_else(|| "a bus works only on AWS".to_owned()),
        }
    }

    fn split_password(&self, outbox: OutboxId, address: &str) -> Result<(String, Option<Sealed>)> {
        let mut url = checked_url(address)?;
        let password = url.password().map(|password| self.seal(outbox, password)).transpose()?;
        url.set_password(None).ok();
        Ok((url.into(), password))
    }

    fn seal(&self, outbox: OutboxId, text: &str) -> Result<Sealed> {
        let no_key = || IllegalTransition::new("keep a secret", Obstacle::NoEncryptionKey);
        Ok(self.vault.as_ref().ok_or_else(no_key)?.seal_text(outbox, text)?)
    }

    fn checked_bus(&self, name: &str) -> Result<String, InvalidValue> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-/".contains(&byte));
        if !is_plain || !(1..=MAX_BUS_NAME_BYTES).contains(&name.len()) {
            return Err(InvalidValue::new(
                "bus",
                Rule::format(format!("1 to {MAX_BUS_NAME_BYTES} of A-Z a-z 0-9 . _ - /")),
            ));
        }
        self.connector.bus(name).ok_or_else(|| InvalidValue::new("type", Rule::BusOnlyOnAws))?;
        Ok(name.to_owned())
    }
}

fn checked_url(text: &str) -> Result<Url, InvalidValue> {
    if text.len() > MAX_URL_BYTES {
        return Err(InvalidValue::new("url", Rule::AtMostCharacters { max: MAX_URL_BYTES }));
    }
    parse_web_url(text).map_err(|rule| InvalidValue::new("url", rule))
}
