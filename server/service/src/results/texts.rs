//! Reads the captions themselves, with their photos' objects and tags, for the results that need them.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use tacit_domain::id::StudyId;
use tacit_domain::images::comparable_name;
use tacit_domain::objects::SetObjects;
use tacit_domain::parse;
use tacit_domain::results::by_tag::Tagged;
use tacit_domain::results::sample::Samples;
use tacit_domain::results::texts::{Reading, TextEvidence};
use tacit_domain::results::{Choices, ConditionCounts};
use tacit_domain::study::Study;
use tacit_domain::tags::TagName;
use tacit_domain::type_name::TypeName;
use tacit_domain::vocabulary::MAX_CAPTIONS;
use tacit_store::Conn;
use tacit_store::images::{self, tags};
use tacit_store::results::by_photo::{self, PhotoKey};
use tacit_store::results::texts;
use tacit_store::review::caption_counts::Included;

use crate::images::objects;
use crate::{Result, redaction};

/// A report brings its own objects and tag, since an image set here may have others.
pub(super) struct TextsWanted {
    pub words: bool,
    pub objects: Option<SetObjects>,
    pub tag: Option<TagValues>,
}

pub(super) struct TagValues {
    pub name: TagName,
    /// By their photos' names.
    pub values: HashMap<String, String>,
}

impl TextsWanted {
    pub async fn with_stored_photos(
        conn: &mut Conn,
        study: &Study,
        choices: &Choices,
        reading: Reading,
    ) -> Result<Self> {
        let mut wanted = Self {
            words: reading.words,
            objects: None,
            tag: None,
        };
        if reading.objects {
            wanted.objects = objects::of_set(conn, &study.settings.source).await?;
        }
        if let Some(typed) = choices
            .by
            .as_deref()
            .filter(|typed| !typed.trim().is_empty())
        {
            wanted.tag = Some(tag_values(conn, study, typed.parse()?).await?);
        }
        Ok(wanted)
    }
}

async fn tag_values(conn: &mut Conn, study: &Study, name: TagName) -> Result<TagValues> {
    let source = &study.settings.source;
    let by_image = match images::set_named(conn, source).await? {
        Some(set) => tags::of_set(conn, set.id).await?,
        None => HashMap::new(),
    };
    let value = |(photo, image): (String, _)| {
        Some((
            comparable_name(&photo),
            by_image
                .get(&image)?
                .iter()
                .find(|tag| tag.name == name)?
                .value
                .clone(),
        ))
    };
    let values: HashMap<_, _> = images::ids_by_name(conn, source)
        .await?
        .into_iter()
        .filter_map(value)
        .collect();
    if values.is_empty() {
        let known = by_image
            .values()
            .flatten()
            .map(|tag| &tag.name)
            .unique()
            .sorted()
            .map(ToString::to_string)
            .collect_vec();
        let problem = format!("is not a tag of the image set “{source}”");
        return Err(parse::unknown(
            &name.to_string(),
            &problem,
            known.iter().map(String::as_str),
        )
        .into());
    }
    Ok(TagValues { name, values })
}

/// The captions that are in a study's results, but for those of a condition that another has lent.
pub(super) struct OwnCaptions<'a> {
    pub study: StudyId,
    pub conditions: &'a [ConditionCounts],
    pub included: Included,
}

impl OwnCaptions<'_> {
    fn conditions(&self) -> Vec<&ConditionCounts> {
        self.conditions
            .iter()
            .filter(|condition| condition.other_study.is_none())
            .collect()
    }

    pub async fn texts(
        &self,
        conn: &mut Conn,
        wants_words: bool,
        mut objects: Option<SetObjects>,
    ) -> Result<TextEvidence> {
        if !wants_words && objects.is_none() {
            return Ok(TextEvidence::default());
        }
        let limit = if objects.is_some() {
            usize::MAX
        } else {
            MAX_CAPTIONS
        };
        let redactor = redaction::redactor(conn, self.study).await?;
        let mut conditions = Vec::new();
        for condition in self.conditions() {
            let mut captions =
                texts::of_condition(conn, self.study, condition, self.included, limit).await?;
            // A table of words must show no id, and a loaded report must find the same words.
            for caption in &mut captions {
                caption.text = redactor.caption(&caption.text, caption.author.id);
                caption.photo = comparable_name(&caption.photo);
            }
            conditions.push(captions);
        }
        if let Some(objects) = &mut objects {
            let captioned: HashSet<_> = conditions
                .iter()
                .flatten()
                .map(|caption| &caption.photo)
                .collect();
            objects.photos.retain(|photo, _| captioned.contains(photo));
        }
        Ok(TextEvidence {
            conditions,
            wants_words,
            objects: objects.filter(|objects| !objects.photos.is_empty()),
        })
    }

    pub async fn tagged(
        &self,
        conn: &mut Conn,
        tag: Option<TagValues>,
        type_names: &[TypeName],
        samples: &Samples,
    ) -> Result<Option<Tagged>> {
        let Some(TagValues { name, values }) = tag else {
            return Ok(None);
        };
        let mut conditions = Vec::new();
        for &ConditionCounts { id, .. } in self.conditions() {
            let wanted = by_photo::Wanted {
                study: self.study,
                condition: id,
                other: id,
                key: PhotoKey::Name,
                included: self.included,
                type_names,
                samples,
            };
            conditions.push(by_photo::captions(conn, wanted).await?);
        }
        Ok(Some(Tagged::new(name, values, conditions)?))
    }
}
