//! Tells which of a file's captions are stored already, even if it names their workers differently.
//!
//! Two workers may write the same caption by chance, but not most of their captions. So a worker in
//! the file is taken for a stored one if half the captions of either are the other's too.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::author::AuthorKind;
use tacit_domain::id::{AuthorId, CaptionId, ConditionId, ImageId};
use tacit_domain::images::Digest;
use tacit_domain::redaction::Redactor;

use crate::store::collect::imported::StoredCaption;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum RowCondition {
    Stored(ConditionId),
    /// Holds its place among the conditions that the import adds.
    New(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum RowAuthor {
    Stored(AuthorId),
    /// Holds the digest of the name.
    New(Digest),
    /// The study has no caption yet that names no worker.
    Unnamed,
}

/// The captions that one author wrote of one image under one condition replace each other.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Origin {
    pub condition: RowCondition,
    pub author: RowAuthor,
    pub image: ImageId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct NewCaption {
    pub origin: Origin,
    pub text: String,
}

/// How a file differs from the stored captions.
#[derive(Default)]
pub(super) struct Differences {
    /// The places of the rows that are stored already.
    pub stored_rows: HashSet<usize>,
    /// The stored captions that the file lacks, though it has others of the same origin.
    pub superseded: Vec<CaptionId>,
    /// The stored captions for which the file names another worker.
    pub renamed: Vec<(CaptionId, RowAuthor)>,
}

/// Only a caption that an import has added can be changed by one.
pub(super) fn is_imported(author: AuthorKind) -> bool {
    matches!(author, AuthorKind::Imported | AuthorKind::Unnamed)
}

/// Compares one condition's stored captions with the file's rows for it.
pub(super) struct Comparison<'a> {
    /// Each row comes with its place in the file.
    pub rows: Vec<(usize, &'a NewCaption)>,
    /// The newest comes first.
    pub stored: &'a [StoredCaption],
    /// The author of the rows that name no worker.
    pub unnamed: &'a RowAuthor,
    pub redactor: &'a Redactor,
}

/// A row, and the stored caption of another author that has the same image and text.
struct Twin<'a> {
    place: usize,
    author: &'a RowAuthor,
    stored: &'a StoredCaption,
}

impl<'a> Comparison<'a> {
    pub fn add_to(&self, differences: &mut Differences) {
        let images: HashSet<_> = self.rows.iter().map(|(_, row)| row.origin.image).collect();
        let mut unmatched = self.stored.iter().collect_vec();
        unmatched.retain(|stored| images.contains(&stored.caption.image));
        let mut matched = self.match_by_author(&unmatched, &mut differences.stored_rows);
        unmatched.retain(|stored| !matched.contains(&stored.id));

        let twins = self.twins(&unmatched, &differences.stored_rows);
        let same_people = self.same_people(&twins);
        let row_counts = self.row_counts();
        let twin_counts = twins.iter().counts_by(|twin| twin.author);
        let known: HashSet<_> = same_people.values().flatten().copied().collect();
        for Twin {
            place,
            author,
            stored,
        } in twins
        {
            let is_named = author != self.unnamed;
            let is_known = known.contains(author) || 2 * twin_counts[author] >= row_counts[author];
            if is_known || !is_named || stored.author_kind == AuthorKind::Unnamed {
                differences.stored_rows.insert(place);
                matched.insert(stored.id);
                if is_named && is_imported(stored.author_kind) {
                    differences.renamed.push((stored.id, author.clone()));
                }
            }
        }
        unmatched.retain(|stored| !matched.contains(&stored.id) && is_imported(stored.author_kind));
        differences
            .superseded
            .extend(self.superseded(&unmatched, &same_people));
    }

    /// Notes the rows that their own author has stored, and returns those captions. A caption that
    /// the file holds twice is wanted twice.
    fn match_by_author(
        &self,
        stored: &[&StoredCaption],
        stored_rows: &mut HashSet<usize>,
    ) -> HashSet<CaptionId> {
        // An export has a caption without the ids in it, and is still that caption.
        let key = |author, image, text: &str| (author, image, self.redactor.caption(text, author));
        let mut by_key = stored
            .iter()
            .map(|StoredCaption { id, caption, .. }| {
                (key(caption.author, caption.image, &caption.text), *id)
            })
            .into_group_map();
        let mut matched = HashSet::new();
        for &(place, NewCaption { origin, text }) in &self.rows {
            if let RowAuthor::Stored(author) = origin.author
                && let Some(id) = by_key
                    .get_mut(&key(author, origin.image, text))
                    .and_then(Vec::pop)
            {
                stored_rows.insert(place);
                matched.insert(id);
            }
        }
        matched
    }

    fn twins(&self, stored: &[&'a StoredCaption], stored_rows: &HashSet<usize>) -> Vec<Twin<'a>> {
        let mut by_text: HashMap<_, Vec<_>> = HashMap::new();
        for &stored in stored {
            let caption = &stored.caption;
            let exported = self.redactor.caption(&caption.text, caption.author);
            for text in [caption.text.clone(), exported].into_iter().dedup() {
                by_text
                    .entry((caption.image, text))
                    .or_default()
                    .push(stored);
            }
        }
        let mut taken = HashSet::new();
        let twin = |&(place, NewCaption { origin, text }): &(usize, &'a NewCaption)| {
            let candidates = by_text.get_mut(&(origin.image, text.clone()))?;
            Some(Twin {
                place,
                author: &origin.author,
                stored: std::iter::from_fn(|| candidates.pop())
                    .find(|stored| taken.insert(stored.id))?,
            })
        };
        let rows = self
            .rows
            .iter()
            .filter(|(place, _)| !stored_rows.contains(place));
        rows.filter_map(twin).collect()
    }

    fn row_counts(&self) -> HashMap<&'a RowAuthor, usize> {
        self.rows.iter().counts_by(|&(_, row)| &row.origin.author)
    }

    /// Finds the names that stored authors have in the file.
    fn same_people(&self, twins: &[Twin<'a>]) -> HashMap<AuthorId, Vec<&'a RowAuthor>> {
        let row_counts = self.row_counts();
        let stored_counts = self.stored.iter().counts_by(|stored| stored.caption.author);
        let shared = twins
            .iter()
            .counts_by(|twin| (twin.stored.caption.author, twin.author));
        shared
            .into_iter()
            .filter(|((stored, named), count)| {
                2 * count >= stored_counts[stored].min(row_counts[named])
            })
            .map(|(pair, _)| pair)
            .into_group_map()
    }

    /// Picks the `unmatched` captions for whose image and writer the file has another.
    fn superseded(
        &self,
        unmatched: &[&StoredCaption],
        same_people: &HashMap<AuthorId, Vec<&RowAuthor>>,
    ) -> Vec<CaptionId> {
        let origins: HashSet<_> = self
            .rows
            .iter()
            .map(|(_, row)| (&row.origin.author, row.origin.image))
            .collect();
        let row_counts = self.row_counts();
        // Such a file can only correct one from which it differs by its column of workers.
        let has_only_new_authors = !self
            .stored
            .iter()
            .any(|stored| row_counts.contains_key(&RowAuthor::Stored(stored.caption.author)));
        let is_superseded = |stored: &&&StoredCaption| {
            let has_row = |author: &RowAuthor| origins.contains(&(author, stored.caption.image));
            let mut other_names = same_people
                .get(&stored.caption.author)
                .into_iter()
                .flatten();
            let is_either_unnamed =
                stored.author_kind == AuthorKind::Unnamed || has_row(self.unnamed);
            has_row(&RowAuthor::Stored(stored.caption.author))
                || other_names.any(|name| has_row(name))
                || has_only_new_authors && is_either_unnamed
        };
        unmatched
            .iter()
            .filter(is_superseded)
            .map(|stored| stored.id)
            .sorted()
            .collect()
    }
}
