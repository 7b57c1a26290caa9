//! A photo's source is published with its captions, so it must not carry a login or a token.

use itertools::Itertools;
use tacit_domain::images::Image;
use tacit_formats::images::image_files::file_name;
use url::Url;

/// A parameter is a secret if a word of its name ends in one of these.
const SECRET_WORDS: [&str; 21] = [
    "auth",
    "authorization",
    "bearer",
    "credential",
    "credentials",
    "hmac",
    "jwt",
    "key",
    "keyid",
    "pass",
    "passwd",
    "password",
    "policy",
    "pwd",
    "secret",
    "session",
    "sessionid",
    "sig",
    "signature",
    "ticket",
    "token",
];

/// Returns an image's source as it may be given out.
pub(crate) fn public_source(image: &Image) -> Option<String> {
    Some(without_secrets(image.source.as_ref()?, &image.name))
}

/// Takes the login and the secret parameters out of an address. Any other source stays as it is written.
pub(super) fn without_secrets(source: &str, image_name: &str) -> String {
    let Ok(original) = Url::parse(source) else {
        return source.into();
    };
    let mut url = original.clone();
    // These fail only for an address that cannot have a login.
    url.set_username("").ok();
    url.set_password(None).ok();
    // Such an address needs no parameter to tell its photo, and a token may go by any name.
    let query = original
        .query()
        .filter(|_| !ends_in_file(&original, file_name(image_name)));
    url.set_query(query.and_then(public_parameters).as_deref());
    if original
        .fragment()
        .is_some_and(|fragment| fragment.contains('='))
    {
        url.set_fragment(original.fragment().and_then(public_parameters).as_deref());
    }
    if url == original {
        source.into()
    } else {
        url.into()
    }
}

fn ends_in_file(url: &Url, name: &str) -> bool {
    let mut with_name = url.clone();
    let has_path = with_name
        .path_segments_mut()
        .map(|mut path| {
            path.pop().push(name);
        })
        .is_ok();
    has_path && with_name.path() == url.path()
}

fn public_parameters(parameters: &str) -> Option<String> {
    let is_secret = |parameter: &str| {
        let name = parameter
            .split('=')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
        words.any(|word| SECRET_WORDS.iter().any(|end| word.ends_with(end)))
    };
    let kept = parameters
        .split('&')
        .filter(|parameter| !is_secret(parameter))
        .join("&");
    (!kept.is_empty()).then_some(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_source_stays_as_it_is_written() {
        for source in [
            "generated: drawn by Tacit",
            "Ann’s own photo",
            "http://farm4.staticflickr.com/3153/29_z.jpg?zz=1",
            "https://Example.org/w/index.php?curid=12&author=Zoë&keyword=cat#top",
        ] {
            assert_eq!(without_secrets(source, "a.jpg"), source);
        }
    }

    #[test]
    fn logins_and_tokens_are_taken_out() {
        for (source, public) in [
            ("https://ann:pw@h.org/b.jpg", "https://h.org/b.jpg"),
            (
                "https://h.org/a%201.jpg?t=SECRET",
                "https://h.org/a%201.jpg",
            ),
            (
                "https://h.org/get?id=5&accessToken=SECRET",
                "https://h.org/get?id=5",
            ),
            (
                "https://h.org/b?X-Amz-Signature=SECRET#token=SECRET",
                "https://h.org/b",
            ),
        ] {
            assert_eq!(without_secrets(source, "trip/a 1.jpg"), public);
        }
    }
}
