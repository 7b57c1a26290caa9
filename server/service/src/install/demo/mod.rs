//! Sets up the paper's study with no questions asked.

pub mod benchmark;
pub mod sample;
pub mod ways;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Context;
use tacit_domain::accounts::{Role, UserName};
use tacit_domain::parse::Slug;
use tacit_domain::study::{Settings, Study, StudyPreset, StudyState};
use tacit_formats::images::{coco, image_files, name_list};
use tacit_formats::text::Decoding;
use url::Url;

use crate::images::{self, Candidate, Selection};
use crate::{Actor, Core, Error, Result, accounts, study};

/// The paper's study has this many images.
const IMAGES: u8 = 100;

pub enum Source {
    Scenes,
    Folder(PathBuf),
    /// The authors' photos, by name from this address.
    Coco(Url),
}

impl Source {
    /// Names the image set and the study. Each source has its own, so that none disturbs the
    /// captions collected on another.
    pub fn slug(&self) -> Slug {
        let name = match self {
            Self::Scenes => "demo".into(),
            Self::Coco(_) => "demo-paper".into(),
            Self::Folder(path) => {
                let path = path.canonicalize().unwrap_or_else(|_| path.clone());
                let name = path
                    .file_name()
                    .and_then(|name| Slug::like(&name.to_string_lossy()));
                format!("demo-{}", name.as_ref().map_or("photos", Slug::as_str))
            }
        };
        Slug::like(&name).expect("it starts with a word")
    }

    /// Lists the images to import. The `decoding` is for the names in a zip.
    pub fn candidates(&self, decoding: &Decoding) -> Result<Vec<Candidate>> {
        let authors_list = name_list::read(coco::STUDY_IMAGES.as_bytes(), &Decoding::default())?;
        let selection = match self {
            Self::Scenes => return Ok((1..=IMAGES.into()).map(Candidate::scene).collect()),
            Self::Coco(url) => Selection {
                list: Some(authors_list),
                download_from: Some(url.clone()),
                ..Selection::default()
            },
            Self::Folder(path) => {
                let files = image_files::list_with(path, decoding)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                let names: HashSet<_> = files.iter().map(image_files::Found::file_name).collect();
                let has_all = authors_list
                    .iter()
                    .all(|name| names.contains(name.as_str()));
                Selection {
                    list: has_all.then_some(authors_list),
                    files,
                    ..Selection::default()
                }
            }
        };
        Ok(images::plan(&selection)?)
    }
}

/// Makes and opens the study on the set of the same name. One that exists is left as it is.
pub async fn study(core: &Core, slug: &Slug) -> Result<Study> {
    let actor = Actor::command_line();
    let study = if let Some(study) = study::find(core, slug.as_str()).await? {
        study
    } else {
        let mut spec = StudyPreset::Paper.spec(slug, &core.random.completion_code());
        spec.settings.slug = slug.clone();
        let available = images::set(core, slug).await?.images;
        spec.settings.first_images = (available > IMAGES.into()).then_some(IMAGES.into());
        study::apply(core, &actor, spec).await?.study
    };
    if study.state == StudyState::Draft {
        study::set_state(core, &actor, &study, StudyState::Open).await?;
    }
    Ok(study)
}

/// Makes or finds the demo's admin, and gives it a new password, since the last one is kept only as a hash.
pub async fn account(core: &Core) -> Result<(UserName, String)> {
    let actor = Actor::command_line();
    let name = "demo".parse()?;
    let password = core.random.password();
    match accounts::set_password(core, &actor, &name, password.parse()?).await {
        Err(Error::NotFound(_)) => {
            drop(accounts::add(core, &actor, &name, Role::Admin, password.parse()?).await?);
        }
        other => other?,
    }
    Ok((name, password))
}

/// Returns the query of a link for a worker who has never been here.
pub fn worker_query(core: &Core, settings: &Settings) -> String {
    let id = || core.random.text(b"0123456789abcdef", 24);
    if !settings.uses_prolific() {
        return format!("{}={}", settings.participant_parameter, id());
    }
    format!(
        "PROLIFIC_PID={}&STUDY_ID={}&SESSION_ID={}",
        id(),
        id(),
        id()
    )
}
