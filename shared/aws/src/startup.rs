//! A function's cold start: logs, settings, secrets and clients, each made once.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use aws_config::{
    BehaviorVersion, SdkConfig, retry::RetryConfig, stalled_stream_protection::StalledStreamProtectionConfig,
    timeout::TimeoutConfig,
};
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use chrono::TimeDelta;
use crawler_domain::{DestinationKind, Time};
use crawler_engine::{
    Archive, BadSetting, Clock, Connector, Context, Environment, Fetcher, Limiter, Outlet, Outlets, Queue, Rules,
    Settings, SystemClock, Vault, Webhook,
};
use crawler_marketplace::HttpTransport;
use crawler_store::{Store, StoreError};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::{
    DynamoTable, EventBridgeRules, IamLogin, RedisLimiter, RedisLink, SqsQueue, archive::S3Archive,
    connector::AwsConnector, describe,
};

const ROLL_FORWARD: &str = "If a failed deployment was rolled back to this one, roll forward: deploy the newer release \
    again, with --disable-rollback";
/// The longest `Timeout` in the template, and time for the deployment to reach every function.
const LONGEST_INVOCATION: TimeDelta = TimeDelta::minutes(3);
const TOKEN_KEY: &str = "CRAWLER_TOKEN_KEY";
const WEBHOOK_SECRET: &str = "CRAWLER_WEBHOOK_SECRET";
/// The setting that names a secret, and the setting that the secret's value becomes.
const SECRETS: [(&str, &str); 4] = [
    ("CRAWLER_API_KEY_SECRET_ID", "CRAWLER_API_KEY"),
    ("CRAWLER_TOKEN_KEY_SECRET_ID", TOKEN_KEY),
    ("CRAWLER_WEBHOOK_SECRET_ID", WEBHOOK_SECRET),
    ("CRAWLER_REDIS_URL_SECRET_ID", "CRAWLER_REDIS_URL"),
];

pub type StartError = Box<dyn std::error::Error + Send + Sync>;

/// What every function starts from. Each then builds only the services that it calls.
pub struct Function {
    pub context: Context,
    /// The settings, secrets included once they are read.
    pub env: Environment,
    config: SdkConfig,
}

impl Function {
    /// Starts JSON logs, opens the table, and lets `build` make what the function needs. A failure is logged.
    pub async fn start<T>(build: impl AsyncFnOnce(Self) -> Result<T, StartError>) -> Result<T, StartError> {
        let env = Environment::of_process();
        let level = env.log_level()?;
        // The SDK's own debug logs would drown the engine's.
        let targets = Targets::new().with_target("crawler_engine", level).with_default(level.min(Level::INFO));
        tracing_subscriber::fmt()
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .with_max_level(level)
            .finish()
            .with(targets)
            .init();
        let started = async { build(Self::open(env).await?).await };
        started.await.inspect_err(|error| tracing::error!(%error, "the function cannot start"))
    }

    async fn open(env: Environment) -> Result<Self, StartError> {
        let settings = Arc::new(Settings::read(&env)?);
        let config = sdk_config().await;
        let store = Store::new(Arc::new(DynamoTable::new(
            aws_sdk_dynamodb::Client::new(&config),
            env.require("CRAWLER_TABLE")?,
        )));
        let now = SystemClock.now();
        match store.check_format(now, now + LONGEST_INVOCATION).await {
            Err(refusal @ StoreError::NewerFormat(_)) => return Err(format!("{refusal}. {ROLL_FORWARD}").into()),
            checked => checked?,
        }
        Ok(Self { context: Context::new(store, settings, Arc::new(SystemClock)), env, config })
    }

    pub async fn with_secrets(self) -> Result<Self, BadSetting> {
        Ok(Self { env: read_secrets(self.env, &self.config).await?, ..self })
    }

    pub async fn limiter(&self) -> Result<Arc<dyn Limiter>, BadSetting> {
        let url = self.env.require("CRAWLER_REDIS_URL")?;
        let is_cluster = self.env.flag("CRAWLER_REDIS_CLUSTER", false)?;
        let link = RedisLink::new(url, is_cluster, self.iam_login()?)?;
        link.warm_up().await;
        Ok(Arc::new(RedisLimiter::new(link, self.context.settings.limits)))
    }

    fn iam_login(&self) -> Result<Option<IamLogin>, BadSetting> {
        const NAME: &str = "CRAWLER_REDIS_IAM_CACHE";
        let Some(cache) = self.env.get(NAME) else { return Ok(None) };
        let (region, credentials) = self
            .config
            .region()
            .zip(self.config.credentials_provider())
            .ok_or_else(|| BadSetting::new(NAME, "needs an AWS region and credentials"))?;
        Ok(Some(IamLogin { cache: cache.to_owned(), region: region.to_string(), credentials }))
    }

    pub fn fetcher(&self, limiter: Arc<dyn Limiter>) -> Result<Fetcher, StartError> {
        let transport = Arc::new(HttpTransport::new(&self.context.settings.marketplace_url)?);
        Ok(Fetcher::new(self.context.clone(), transport, limiter, self.vault()?))
    }

    pub fn queue(&self) -> Result<Arc<dyn Queue>, BadSetting> {
        Ok(Arc::new(SqsQueue::new(aws_sdk_sqs::Client::new(&self.config), self.env.require("CRAWLER_QUEUE_URL")?)))
    }

    pub fn archive(&self) -> Result<Arc<dyn Archive>, BadSetting> {
        // An emulator has no DNS name for a bucket.
        let config =
            aws_sdk_s3::config::Builder::from(&self.config).force_path_style(self.config.endpoint_url().is_some());
        let bucket = self.env.require("CRAWLER_BUCKET")?.to_owned();
        Ok(Arc::new(S3Archive { client: aws_sdk_s3::Client::from_conf(config.build()), bucket }))
    }

    pub fn rules(&self) -> Result<Arc<dyn Rules>, BadSetting> {
        self.env.require("CRAWLER_TRIGGER_ARN")?;
        Ok(Arc::new(EventBridgeRules::new(aws_sdk_eventbridge::Client::new(&self.config))))
    }

    pub fn outlets(&self) -> Result<Outlets, BadSetting> {
        let connector = Arc::new(AwsConnector {
            settings: self.context.settings.clone(),
            event_bridge: aws_sdk_eventbridge::Client::new(&self.config),
            api_url: self.env.get("CRAWLER_API_URL").unwrap_or_default().to_owned(),
        });
        let default = match (Webhook::read(&self.env, &self.context.settings)?, self.env.get("CRAWLER_EVENT_BUS")) {
            (Some(_), Some(_)) => {
                return Err(BadSetting::new("CRAWLER_EVENT_BUS", "must not be set along with CRAWLER_WEBHOOK_URL"));
            }
            (Some(webhook), None) => Some((DestinationKind::Webhook, Arc::new(webhook) as Arc<dyn Outlet>)),
            (None, bus) => bus.and_then(|bus| connector.bus(bus)).map(|bus| (DestinationKind::Bus, bus)),
        };
        // Only destinations that are added need the key.
        let vault = self.env.get(TOKEN_KEY).map(|_| self.vault()).transpose()?;
        Ok(Outlets::new(default, connector, vault))
    }

    fn vault(&self) -> Result<Vault, BadSetting> {
        let vault = Vault::from_hex(self.env.require(TOKEN_KEY)?);
        vault.ok_or_else(|| BadSetting::new(TOKEN_KEY, "must be 64 hexadecimal digits"))
    }
}

/// When work must have stopped, for an invocation that Lambda ends at `end`.
pub fn deadline(end: SystemTime) -> Time {
    Time::from(end) - TimeDelta::seconds(2)
}

async fn sdk_config() -> SdkConfig {
    let http = aws_smithy_http_client::Builder::new().tls_provider(Provider::Rustls(CryptoMode::Ring)).build_https();
    // By default a call that hangs would use up the invocation.
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(Duration::from_secs(2))
        .operation_attempt_timeout(Duration::from_secs(5));
    aws_config::defaults(BehaviorVersion::latest())
        .http_client(http)
        .timeout_config(timeouts.build())
        // No response is streamed, so the attempt's timeout already ends a call that stalls.
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
        .retry_config(RetryConfig::standard().with_max_attempts(3))
        .load()
        .await
}

async fn read_secrets(mut env: Environment, config: &SdkConfig) -> Result<Environment, BadSetting> {
    let client = aws_sdk_secretsmanager::Client::new(config);
    for (id_name, name) in SECRETS {
        let Some(id) = env.get(id_name) else { continue };
        let secret = client.get_secret_value().secret_id(id).send().await;
        let secret =
            secret.map_err(|error| BadSetting::new(id_name, format!("cannot be read: {}", describe(&error))))?;
        let value = secret.secret_string().unwrap_or_default();
        // Secrets Manager can generate base64, but not behind a prefix.
        let prefixed = |key: &str| format!("whsec_{}", key.trim_start_matches("whsec_"));
        env = match name {
            WEBHOOK_SECRET => env.with(name, value.split_whitespace().map(prefixed).collect::<Vec<_>>().join(" ")),
            _ => env.with(name, value),
        };
    }
    Ok(env)
}
