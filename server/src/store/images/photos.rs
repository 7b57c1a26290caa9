//! Photo files, stored by the digest of their content.

use std::sync::Arc;

use anyhow::{Context, ensure};
use bytes::Bytes;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, Error, ObjectStore, ObjectStoreExt, Result, RetryConfig};
use tacit_domain::images::Digest;
use url::Url;

#[derive(Clone, Copy, Debug)]
pub enum Size {
    Full,
    Thumbnail,
}

impl Size {
    pub fn folder(self) -> &'static str {
        match self {
            Self::Full => "photos",
            Self::Thumbnail => "thumbnails",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Photos(Arc<dyn ObjectStore>);

impl Photos {
    pub fn in_folder(folder: &std::path::Path) -> Result<Self> {
        Ok(Self(Arc::new(
            LocalFileSystem::new_with_prefix(folder)?.with_fsync(true),
        )))
    }

    /// Opens an S3 bucket. Credentials, region and endpoint come from the usual `AWS_` variables.
    pub fn in_bucket(url: &str) -> anyhow::Result<Self> {
        let place = url
            .strip_prefix("s3://")
            .context("the images’ URL must start with s3://")?;
        let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
        // A worker is waiting for the photo, and their page asks again by itself.
        let retry = RetryConfig {
            max_retries: 3,
            ..RetryConfig::default()
        };
        crate::tls::install_provider();
        let builder = AmazonS3Builder::from_env()
            .with_bucket_name(bucket)
            .with_retry(retry);
        // The client would panic on the first of these, and not name the second.
        if let Some(endpoint) = builder.get_config_value(&AmazonS3ConfigKey::Endpoint) {
            let scheme = Url::parse(&endpoint).map(|url| url.scheme().to_owned());
            let allow_http =
                builder.get_config_value(&AmazonS3ConfigKey::Client(ClientConfigKey::AllowHttp));
            ensure!(
                matches!(scheme.as_deref(), Ok("http" | "https")),
                "AWS_ENDPOINT must start with https:// or http://"
            );
            ensure!(
                scheme.as_deref() == Ok("https") || allow_http.as_deref() != Some("false"),
                "a plain-http AWS_ENDPOINT needs AWS_ALLOW_HTTP=true"
            );
        }
        let store = builder.build()?;
        Ok(Self(Arc::new(PrefixStore::new(store, prefix))))
    }

    pub async fn put(&self, digest: &Digest, size: Size, jpeg: Vec<u8>) -> Result<()> {
        self.0.put(&path(digest, size), jpeg.into()).await.map(drop)
    }

    pub async fn delete(&self, digest: &Digest) -> Result<()> {
        for size in [Size::Full, Size::Thumbnail] {
            match self.0.delete(&path(digest, size)).await {
                Ok(()) | Err(Error::NotFound { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub async fn has(&self, digest: &Digest) -> Result<bool> {
        match self.0.head(&path(digest, Size::Full)).await {
            Ok(_) => Ok(true),
            Err(Error::NotFound { .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub async fn get(&self, digest: &Digest, size: Size) -> Result<Option<Bytes>> {
        match self.0.get(&path(digest, size)).await {
            Ok(found) => found.bytes().await.map(Some),
            Err(Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// Returns where a photo is stored. They are spread over 256 folders, so that none grows too long to list.
fn path(digest: &Digest, size: Size) -> Path {
    let folder = size.folder();
    let digest = digest.to_string();
    format!("{folder}/{}/{digest}.jpg", &digest[..2]).into()
}
