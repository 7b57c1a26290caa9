//! A release: the data set that one or several studies are published as.

use std::str::FromStr;

use itertools::Itertools;
use strum::VariantArray;

use crate::parse::{self, Invalid, Slug};

#[derive(Clone, Debug)]
pub struct Options {
    pub name: Slug,
    pub licence: Licence,
    pub version: Version,
    /// As they are to be cited.
    pub authors: Option<String>,
    pub splits: Splits,
    pub seed: u64,
    pub copies: Copies,
    /// Unchecked captions are left out too.
    pub is_checked_only: bool,
}

impl Options {
    pub const MAX_AUTHORS_CHARS: usize = 2_000;
}

/// A release that waits on the server.
#[derive(Clone, Debug)]
pub struct StoredRelease {
    pub name: String,
    pub bytes: u64,
}

/// The licence of the captions, by its id on Hugging Face.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Licence(String);

impl Licence {
    /// Ids on Hugging Face, each with its id in the SPDX list.
    const KNOWN: [(&str, &str); 12] = [
        ("cc-by-4.0", "CC-BY-4.0"),
        ("cc-by-sa-4.0", "CC-BY-SA-4.0"),
        ("cc-by-nc-4.0", "CC-BY-NC-4.0"),
        ("cc-by-nc-sa-4.0", "CC-BY-NC-SA-4.0"),
        ("cc-by-nd-4.0", "CC-BY-ND-4.0"),
        ("cc-by-nc-nd-4.0", "CC-BY-NC-ND-4.0"),
        ("cc0-1.0", "CC0-1.0"),
        ("odc-by", "ODC-By-1.0"),
        ("odbl", "ODbL-1.0"),
        ("cdla-permissive-2.0", "CDLA-Permissive-2.0"),
        ("apache-2.0", "Apache-2.0"),
        ("mit", "MIT"),
    ];

    pub fn known() -> impl Iterator<Item = &'static str> {
        Self::KNOWN.into_iter().map(|(id, _)| id)
    }

    /// Returns the address of its text, if it is one that Tacit knows.
    pub fn url(&self) -> Option<String> {
        let (_, spdx) = Self::KNOWN.iter().find(|(id, _)| *id == self.0)?;
        Some(format!("https://spdx.org/licenses/{spdx}.html"))
    }
}

impl FromStr for Licence {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let id = typed.split_whitespace().join("-").to_lowercase();
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || ".-".contains(c);
        if id.is_empty() || id.len() > 60 || !id.chars().all(is_allowed) {
            return Err(Invalid::value(
                typed,
                "is not the id of a licence, such as cc-by-4.0",
            ));
        }
        let known = Self::KNOWN
            .iter()
            .find(|(_, spdx)| spdx.eq_ignore_ascii_case(&id));
        Ok(Self(known.map_or(id, |(id, _)| (*id).into())))
    }
}

impl std::fmt::Display for Licence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Three numbers, as Croissant asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version([u32; 3]);

impl FromStr for Version {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let parts = typed
            .trim()
            .trim_start_matches('v')
            .split('.')
            .map(|part| part.parse().ok());
        let numbers = parts.pad_using(3, |_| Some(0)).collect::<Option<Vec<_>>>();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers
            .map(Self)
            .ok_or_else(|| Invalid::value(typed, "is not a version, such as 1.0.0"))
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().format(".").fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Split {
    Train,
    Validation,
    Test,
}

/// The percentages of photos for training, validation and test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Splits([usize; 3]);

impl Splits {
    pub const USUAL: &str = "80/10/10";

    /// Returns the split of the photo with this seeded hash. It depends on no other photo, so a later version keeps it.
    pub fn of(self, hash: u64) -> Split {
        let [train, validation, _] = self.0.map(|percent| percent as u64);
        match hash % 100 {
            draw if draw < train => Split::Train,
            draw if draw < train + validation => Split::Validation,
            _ => Split::Test,
        }
    }

    pub fn percent(self, split: Split) -> usize {
        self.0[split as usize]
    }
}

impl FromStr for Splits {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let parts = typed
            .split(['/', ','])
            .map(|part| parse::whole_number(part.trim(), 0..=100).ok());
        let percentages: Option<[usize; 3]> = parts
            .collect::<Option<Vec<_>>>()
            .and_then(|all| all.try_into().ok());
        let whole = percentages.filter(|percentages| percentages.iter().sum::<usize>() == 100);
        whole.map(Self).ok_or_else(|| {
            Invalid::value(
                typed,
                "is not three percentages that add up to 100, such as 80/10/10",
            )
        })
    }
}

impl std::fmt::Display for Splits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().format("/").fmt(f)
    }
}

/// Which photos a release holds. Of any other it gives only the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Copies {
    /// Those whose licences allow it, and uploads that have neither a licence nor an address.
    Licensed,
    All,
    None,
}

impl Copies {
    pub fn include(self, licence: Option<&str>, has_address: bool) -> bool {
        match self {
            Self::Licensed => licence.map_or(!has_address, allows_scaled_copies),
            Self::All => true,
            Self::None => false,
        }
    }
}

/// Tells whether a photo's licence is known to let anyone pass on a scaled copy.
fn allows_scaled_copies(licence: &str) -> bool {
    const ALLOWING: [&str; 8] = [
        " creativecommons org licenses by ",
        " creativecommons org publicdomain ",
        " attribution ",
        " cc by ",
        " cc0 ",
        " public domain ",
        " no known copyright restrictions ",
        " united states government work ",
    ];
    const FORBIDDING: [&str; 7] = [
        " nd ",
        " noderiv",
        " no deriv",
        " all rights reserved ",
        " not ",
        " no redistribution ",
        " no copies ",
    ];
    let lower = licence.to_lowercase();
    let words = format!(
        " {} ",
        lower
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .join(" ")
    );
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    has_any(&ALLOWING) && !has_any(&FORBIDDING)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_photo_is_copied_only_if_its_licence_is_known_to_allow_it_or_it_is_an_upload() {
        let is_copied = |licence| Copies::Licensed.include(Some(licence), true);
        assert!(is_copied(
            "Attribution-NonCommercial-ShareAlike License (http://creativecommons.org/licenses/by-nc-sa/2.0/)"
        ));
        assert!(is_copied("No known copyright restrictions") && is_copied("CC0"));
        assert!(!is_copied("Attribution-NoDerivs License") && !is_copied("CC BY-NC-ND 4.0"));
        assert!(!is_copied("All Rights Reserved") && !is_copied("licence 9"));
        assert!(Copies::Licensed.include(None, false) && !Copies::Licensed.include(None, true));
    }

    #[test]
    fn typed_options_are_read_as_people_write_them() {
        assert_eq!(
            "CC BY 4.0".parse::<Licence>().unwrap().to_string(),
            "cc-by-4.0"
        );
        assert_eq!("ODbL-1.0".parse::<Licence>().unwrap().to_string(), "odbl");
        assert!("mit\nlanguage: x".parse::<Licence>().is_err());
        assert_eq!("v2.1".parse::<Version>().unwrap().to_string(), "2.1.0");
        assert!("1.2.3.4".parse::<Version>().is_err() && "80/10/5".parse::<Splits>().is_err());
    }

    #[test]
    fn each_split_takes_its_share_of_the_hashes() {
        let splits: Splits = "70, 0, 30".parse().unwrap();
        let count = |split| (0..1_000).filter(|&hash| splits.of(hash) == split).count();
        assert_eq!(
            Split::VARIANTS
                .iter()
                .map(|&split| count(split))
                .collect_vec(),
            [700, 0, 300]
        );
    }
}
