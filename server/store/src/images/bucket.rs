//! Opens an S3 bucket, as the usual `AWS_` variables describe it.

use anyhow::{Context, Result, ensure};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, RetryConfig};
use tacit_domain::address::is_loopback;
use url::Url;

/// The variables for the endpoint, of which the client takes the first that is set.
const ENDPOINTS: [(AmazonS3ConfigKey, &str); 2] = [
    (AmazonS3ConfigKey::S3Endpoint, "AWS_ENDPOINT_URL_S3"),
    (
        AmazonS3ConfigKey::Endpoint,
        "AWS_ENDPOINT or AWS_ENDPOINT_URL",
    ),
];

pub(super) fn open(url: &str) -> Result<PrefixStore<AmazonS3>> {
    let place = url
        .strip_prefix("s3://")
        .context("the images’ URL must start with s3://")?;
    let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
    // A worker is waiting for the photo, and their page asks again by itself.
    let retry = RetryConfig {
        max_retries: 3,
        ..RetryConfig::default()
    };
    let mut builder = AmazonS3Builder::from_env()
        .with_bucket_name(bucket)
        .with_retry(retry)
        // Every provider can delete one object, and some cannot delete several.
        .with_disable_bulk_delete(true);
    if let Some(endpoint) = endpoint(&builder)?.filter(is_loopback) {
        // The client ignores the system's proxy only if it has its own, so it gets one that applies to no host.
        builder = builder
            .with_proxy_url(endpoint)
            .with_proxy_excludes("*,0.0.0.0/0,::/0");
    }
    Ok(PrefixStore::new(builder.build()?, prefix))
}

/// Checks the endpoint, since the client would panic without a scheme, and not say why it refuses http.
fn endpoint(builder: &AmazonS3Builder) -> Result<Option<Url>> {
    let mut given = ENDPOINTS
        .iter()
        .filter_map(|(key, variable)| Some((builder.get_config_value(key)?, variable)));
    let Some((endpoint, variable)) = given.next() else {
        return Ok(None);
    };
    let url = Url::parse(&endpoint)
        .ok()
        .filter(|url| endpoint.starts_with(&format!("{}://", url.scheme())))
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .with_context(|| format!("{variable} must start with https:// or http://"))?;
    ensure!(
        !endpoint.contains(char::is_whitespace),
        "{variable} has a space in it"
    );
    let allow_http =
        builder.get_config_value(&AmazonS3ConfigKey::Client(ClientConfigKey::AllowHttp));
    ensure!(
        url.scheme() == "https" || allow_http.as_deref() != Some("false"),
        "a plain-http {variable} needs AWS_ALLOW_HTTP=true"
    );
    Ok(Some(url))
}
