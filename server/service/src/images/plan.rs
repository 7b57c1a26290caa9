//! Which images an import takes, under which names and in which order.

use std::collections::HashSet;
use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use tacit_domain::parse::{self, Invalid};
use tacit_domain::words;
use tacit_formats::images::coco::Entry;
use tacit_formats::images::image_files::{Found, file_name};
use tacit_formats::images::index::Index;
use url::Url;

use super::source::without_secrets;

const SCENE_SOURCE: &str = "generated: drawn by Tacit";

#[derive(Default)]
pub struct Selection {
    pub files: Vec<Found>,
    /// Takes only the images that it names, and gives each its licence and source.
    pub annotations: Option<Vec<Entry>>,
    /// Takes only these, in this order.
    pub list: Option<Vec<String>>,
    /// Downloads what is not among the files: from its `coco_url`, or else by name from here.
    pub download_from: Option<Url>,
    /// If any licences are given, by name or id, only images under one of them are taken.
    pub licences: Vec<String>,
    /// Takes this many at random.
    pub sample: Option<usize>,
    /// The same seed draws the same sample.
    pub seed: u64,
}

pub struct Candidate {
    pub(super) name: String,
    pub(super) origin: Origin,
    /// A list or an annotation file asked for it by name.
    pub(super) is_named: bool,
    pub(super) is_listed: bool,
    pub(super) licence: Option<Arc<str>>,
    pub(super) source: Option<String>,
}

#[derive(Clone)]
pub(super) enum Origin {
    File(Found),
    Url(String),
    Scene(u64),
    /// Why there is no file to read.
    Missing(&'static str),
}

impl Origin {
    /// Returns the folder that a file is in, which is empty at the top of the import.
    pub fn folder(&self) -> Option<&str> {
        match self {
            Self::File(file) => Some(file.path.rsplit_once('/').map_or("", |(folder, _)| folder)),
            Self::Url(_) | Self::Scene(_) | Self::Missing(_) => None,
        }
    }
}

impl Candidate {
    /// Returns the scene that an image with this name and source was drawn as, if it was one.
    pub fn drawn_again(name: &str, source: &str) -> Option<Self> {
        let number = name
            .strip_prefix("scene-")?
            .strip_suffix(".png")?
            .parse()
            .ok()?;
        (source == SCENE_SOURCE).then(|| Self::scene(number))
    }

    pub fn scene(number: u64) -> Self {
        let source = Some(SCENE_SOURCE.into());
        Self {
            source,
            ..Self::new(&format!("scene-{number:03}.png"), Origin::Scene(number))
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    fn new(name: &str, origin: Origin) -> Self {
        Self {
            name: words::clean(name),
            origin,
            is_named: false,
            is_listed: false,
            licence: None,
            source: None,
        }
    }
}

pub fn plan(selection: &Selection) -> Result<Vec<Candidate>, Invalid> {
    let files = Index::new(
        selection
            .files
            .iter()
            .map(|file| (file.path.as_str(), file)),
    );
    let entries = selection.annotations.as_deref().unwrap_or_default();
    check_licences(entries, &selection.licences)?;
    let annotated = Index::new(
        entries
            .iter()
            .map(|entry| (entry.file_name.as_str(), entry)),
    );

    let mut paths: Vec<&str> = match (&selection.list, &selection.annotations) {
        (Some(list), _) => list.iter().map(String::as_str).collect(),
        (None, Some(entries)) => entries
            .iter()
            .map(|entry| entry.file_name.as_str())
            .collect(),
        (None, None) => selection
            .files
            .iter()
            .map(|file| file.path.as_str())
            .collect(),
    };
    if paths.is_empty() && (selection.list.is_some() || selection.annotations.is_some()) {
        return Err(Invalid("the list or annotation file names no image".into()));
    }
    let mut met = HashSet::new();
    paths.retain(|path| met.insert(*path));
    let names = Index::new(paths.iter().map(|path| (*path, ())));

    let is_allowed = |path: &&str| {
        let licence = annotated
            .find(path)
            .and_then(|entry| entry.licence.as_ref());
        let mut wanted = selection.licences.iter();
        selection.licences.is_empty()
            || licence.is_some_and(|licence| wanted.any(|name| licence.is_called(name)))
    };
    let candidate = |path: &str| {
        let entry = annotated.find(path);
        let origin = match (files.find(path), &selection.download_from) {
            (Some(file), _) => Origin::File(file.clone()),
            (None, _) if files.is_ambiguous(path) => {
                Origin::Missing("several files have this name")
            }
            (None, Some(base)) => Origin::Url(download_url(entry, base, path)),
            (None, None) => Origin::Missing("there is no such file"),
        };
        let address = if let Origin::Url(url) = &origin {
            Some(without_secrets(url, path))
        } else {
            None
        };
        Candidate {
            is_named: selection.list.is_some() || selection.annotations.is_some(),
            is_listed: selection.list.is_some(),
            licence: entry.and_then(|entry| Some(Arc::clone(&entry.licence.as_ref()?.description))),
            source: entry.and_then(|entry| entry.source.clone()).or(address),
            // The folders are part of a name only where it takes them to tell two files apart.
            ..Candidate::new(
                if names.is_ambiguous(path) {
                    path
                } else {
                    file_name(path)
                },
                origin,
            )
        }
    };
    let candidates = paths
        .iter()
        .copied()
        .filter(is_allowed)
        .map(candidate)
        .collect();
    match selection.sample {
        Some(count) => sample(candidates, count, selection.seed),
        None => Ok(candidates),
    }
}

/// Plans an import of only these images of a set, which keep their names and their places.
pub fn plan_restoring(selection: Selection, names: Vec<String>) -> Result<Vec<Candidate>, Invalid> {
    let candidates = plan(&Selection {
        list: Some(names.clone()),
        licences: Vec::new(),
        sample: None,
        ..selection
    })?;
    let pairs = candidates.into_iter().zip(names);
    Ok(pairs
        .map(|(candidate, name)| Candidate {
            name,
            is_listed: false,
            ..candidate
        })
        .collect())
}

fn check_licences(entries: &[Entry], wanted: &[String]) -> Result<(), Invalid> {
    let licences = || entries.iter().filter_map(|entry| entry.licence.as_ref());
    let Some(unknown) = wanted
        .iter()
        .find(|name| !licences().any(|licence| licence.is_called(name)))
    else {
        return Ok(());
    };
    let known: std::collections::BTreeSet<_> =
        licences().map(|licence| licence.name.as_str()).collect();
    Err(parse::unknown(
        unknown,
        "is not the licence of any annotated image",
        known,
    ))
}

fn download_url(entry: Option<&Entry>, base: &Url, path: &str) -> String {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().push(file_name(path));
    }
    entry
        .and_then(|entry| entry.download_url.clone())
        .unwrap_or_else(|| url.into())
}

/// Draws among the images that can be had, and keeps their order.
fn sample(
    mut candidates: Vec<Candidate>,
    count: usize,
    seed: u64,
) -> Result<Vec<Candidate>, Invalid> {
    const EXTENSIONS: [&str; 9] = [
        ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".tif", ".tiff", ".bmp",
    ];
    candidates.retain(|candidate| {
        let name = candidate.name.to_lowercase();
        let is_image =
            candidate.is_named || EXTENSIONS.iter().any(|extension| name.ends_with(extension));
        is_image && !matches!(candidate.origin, Origin::Missing(_))
    });
    if candidates.len() < count {
        return Err(Invalid(format!(
            "cannot sample {count} images from {}",
            candidates.len()
        )));
    }
    let mut drawn = candidates
        .into_iter()
        .enumerate()
        .sample(&mut StdRng::seed_from_u64(seed), count);
    drawn.sort_by_key(|(at, _)| *at);
    Ok(drawn.into_iter().map(|(_, candidate)| candidate).collect())
}
