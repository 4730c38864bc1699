//! Raw responses in S3, kept as evidence.

use async_trait::async_trait;
use bytes::Bytes;
use crawler_engine::{Archive, ServiceError};

use crate::describe;

/// The bucket's lifecycle rule does the expiring.
pub(crate) struct S3Archive {
    pub(crate) client: aws_sdk_s3::Client,
    pub(crate) bucket: String,
}

#[async_trait]
impl Archive for S3Archive {
    async fn put(&self, key: &str, body: Bytes) -> Result<(), ServiceError> {
        let put = self.client.put_object().bucket(&self.bucket).key(key).content_type("application/json");
        put.body(body.into()).send().await.map(drop).map_err(|error| ServiceError::new("S3", describe(&error)))
    }
}
