//! The login of ElastiCache's public endpoint: a presigned request in the place of a password.

use std::time::{Duration, SystemTime};

use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign},
    sign::v4::SigningParams,
};
use url::Url;

const VALID_FOR: Duration = Duration::from_secs(900);

pub struct IamLogin {
    pub cache: String,
    pub region: String,
    pub credentials: SharedCredentialsProvider,
}

impl IamLogin {
    pub const USER: &str = "default.iam-user";

    /// It is good for a quarter of an hour, so each connection needs its own.
    pub async fn password(&self, now: SystemTime) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
        let query = [("Action", "connect"), ("User", Self::USER), ("ResourceType", "ServerlessCache")];
        let mut url = Url::parse_with_params(&format!("https://{}/", self.cache), query)?;

        let mut settings = SigningSettings::default();
        settings.signature_location = SignatureLocation::QueryParams;
        settings.expires_in = Some(VALID_FOR);
        let identity = self.credentials.provide_credentials().await?.into();
        let params = SigningParams::builder().identity(&identity).region(&self.region).name("elasticache").time(now);
        let request = SignableRequest::new("GET", url.as_str(), std::iter::empty(), SignableBody::Bytes(&[]))?;
        let signed = sign(request, &params.settings(settings).build()?.into())?;

        url.query_pairs_mut().extend_pairs(signed.output().params());
        // Forms escape a tilde, and Signature Version 4 does not.
        Ok(url.as_str().trim_start_matches("https://").replace("%7E", "~"))
    }
}
