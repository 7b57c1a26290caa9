//! Chooses the cryptography behind every HTTPS client.

/// Makes `ring` the provider, which compiles in a fraction of the time of the default one. It must be
/// called before a client is built, and may be called any number of times.
#[expect(
    deprecated,
    reason = "it lacks only post-quantum key exchange, as docs/deploying.md says"
)]
pub fn install_provider() {
    rustls::crypto::ring::default_provider()
        .install_default()
        .ok();
}
