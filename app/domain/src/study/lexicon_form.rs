//! A reasoning type as people type it, in a study file or a form.

use itertools::Itertools;

use super::fields::{Key, Kind, Mistake, Reader};
use super::lexicon::{Lexicon, ReasoningType};
use super::settings::MAX_MARKDOWN_CHARS;
use crate::parse::{self, Invalid};
use crate::words::{count_words, lower_case};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum TypeKey {
    Name,
    Keywords,
    Guide,
    Exploratory,
}

impl Key for TypeKey {
    fn kind(self) -> Kind {
        match self {
            Self::Name => Kind::Line,
            Self::Keywords => Kind::List,
            Self::Guide => Kind::Markdown,
            Self::Exploratory => Kind::Flag,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Name => "Type",
            Self::Keywords => "Keywords",
            Self::Guide => "Guide",
            Self::Exploratory => "Exploratory",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Exploratory => {
                "True if it was found in this study’s own captions. Once there are any, it stays so."
            }
            Self::Name => "Such as negation or colour.",
            Self::Keywords => {
                "Whole words or phrases, in any letter case, with commas between. kein* matches by prefix."
            }
            Self::Guide => {
                "Markdown that tells reviewers what counts. Left empty, one of the paper’s types gets its usual guide."
            }
        }
    }

    fn default_text(self) -> Option<&'static str> {
        None
    }
}

impl ReasoningType {
    const MAX_KEYWORDS: usize = 500;

    /// Reads a type from typed values. One that has the name of one of the paper's takes from it
    /// whatever is left out. So does one that has the name of a ready-made type and no keywords of its own.
    pub fn read(typed: &[(TypeKey, String)]) -> Result<Self, Vec<Mistake<TypeKey>>> {
        let mut reader = Reader::new(typed);
        let name = reader.required(TypeKey::Name, |text| parse::line(&text.to_lowercase(), 40));
        // Keywords that were emptied are a mistake, and not a wish for the usual ones.
        let has_no_keywords = typed.iter().all(|(key, _)| *key != TypeKey::Keywords);
        let known = name.as_ref().and_then(|name| {
            let ready_made = Lexicon::ready_made()
                .get(name)
                .filter(|_| has_no_keywords)
                .cloned();
            Lexicon::paper().get(name).cloned().or(ready_made)
        });
        let keywords = match &known {
            Some(known) if has_no_keywords => Some(known.keywords.clone()),
            _ if !reader.is_given(TypeKey::Keywords) => {
                reader.reject(
                    TypeKey::Keywords,
                    "this is required, because a type needs at least one keyword",
                );
                None
            }
            _ => reader.required(TypeKey::Keywords, Self::keywords),
        };
        let guide = reader.optional(TypeKey::Guide, |text| parse::text(text, MAX_MARKDOWN_CHARS));
        let guide = guide.or(known.map(|known| known.guide)).unwrap_or_default();
        let is_exploratory = reader
            .optional(TypeKey::Exploratory, parse::flag)
            .unwrap_or(false);
        reader.finish(|| {
            Some(Self {
                name: name?.into(),
                keywords: keywords?,
                guide,
                is_exploratory,
            })
        })
    }

    /// Reads a list with commas or line ends between its keywords, and drops the repeats.
    pub fn keywords(list: &str) -> Result<Vec<String>, Invalid> {
        let mut keywords = Vec::new();
        for typed in list
            .split([',', '，', '、', '،', '\n'])
            .filter(|typed| !typed.trim().is_empty())
        {
            let bare = lower_case(typed.trim().trim_matches(['"', '“', '”'])).replace('’', "'");
            let keyword = bare.split_whitespace().collect::<Vec<_>>().join(" ");
            let stem = keyword.strip_suffix('*').unwrap_or(&keyword);
            if count_words(&keyword) == 0
                || stem.contains(['*', '|', ';'])
                || stem.ends_with(' ')
                || parse::line(&keyword, 60).is_err()
            {
                return Err(Invalid::value(
                    typed.trim(),
                    "is not a plain word or phrase of up to 60 characters, with at most a * at its end",
                ));
            }
            if !keywords.contains(&keyword) {
                keywords.push(keyword);
            }
            if keywords.len() > Self::MAX_KEYWORDS {
                break;
            }
        }
        if !(1..=Self::MAX_KEYWORDS).contains(&keywords.len()) {
            return Err(Invalid(format!(
                "a type has from 1 to {} keywords",
                Self::MAX_KEYWORDS
            )));
        }
        Ok(keywords)
    }

    /// Writes one value as [`Self::read`] takes it back. Returns `None` if it is not set.
    pub fn text(&self, key: TypeKey) -> Option<String> {
        match key {
            TypeKey::Exploratory => self.is_exploratory.then(|| "true".into()),
            TypeKey::Name => Some(self.name.to_string()),
            TypeKey::Keywords => Some(self.keywords.join(", ")),
            TypeKey::Guide => Some(self.guide.clone()).filter(|guide| !guide.is_empty()),
        }
    }
}

impl Lexicon {
    pub const MAX_TYPES: usize = 20;

    /// Checks the number of types and that their names differ. With no types, it returns the
    /// paper's lexicon.
    pub fn new(types: Vec<ReasoningType>) -> Result<Self, Invalid> {
        if types.len() > Self::MAX_TYPES {
            return Err(Invalid(format!(
                "a lexicon has at most {} types",
                Self::MAX_TYPES
            )));
        }
        if let Some(name) = types
            .iter()
            .map(|reasoning_type| &reasoning_type.name)
            .duplicates()
            .next()
        {
            return Err(Invalid::value(name, "is the name of two types"));
        }
        if types.is_empty() {
            Ok(Self::paper())
        } else {
            Ok(Self { types })
        }
    }
}
