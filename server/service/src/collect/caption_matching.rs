//! Tells which of a file's captions are stored already, even if it names their workers differently.
//!
//! Two workers may write the same caption by chance, but not most of their captions. So one match
//! does not make two named workers one, and the more a step can destroy, the more it must rest on.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::author::AuthorKind;
use tacit_domain::id::{AuthorId, CaptionId, ConditionId, ImageId};
use tacit_domain::images::Digest;
use tacit_domain::redaction::Redactor;
use tacit_store::collect::imported::StoredCaption;

/// Fewer captions than this may be alike by chance.
const MIN_SHARED: usize = 3;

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

/// What the twins show of who is who.
#[derive(Default)]
struct Identities<'a> {
    /// The twins that are one caption.
    twins: Vec<Twin<'a>>,
    /// The stored authors, each with a name that they have in the file.
    other_names: HashSet<(AuthorId, &'a RowAuthor)>,
    /// The authors and names with too few captions to be recognized, in a file that is mostly twins.
    minor_authors: HashSet<AuthorId>,
    minor_names: HashSet<&'a RowAuthor>,
}

/// Tells whether two sets of captions of these sizes share too many for chance.
fn is_mostly_shared(shared: usize, sizes: [usize; 2]) -> bool {
    shared >= MIN_SHARED && sizes.iter().all(|&size| 2 * shared >= size)
}

impl<'a> Comparison<'a> {
    pub fn add_to(&self, differences: &mut Differences) {
        let images: HashSet<_> = self.rows.iter().map(|(_, row)| row.origin.image).collect();
        let mut of_images = self.stored.iter().collect_vec();
        of_images.retain(|stored| images.contains(&stored.caption.image));
        let mut matched = self.match_by_author(&of_images, &mut differences.stored_rows);
        let mut unmatched = of_images.clone();
        unmatched.retain(|stored| !matched.contains(&stored.id));

        let twins = self.twins(&unmatched, &differences.stored_rows);
        let identities = self.identify(twins, &of_images, &matched);
        for twin in &identities.twins {
            differences.stored_rows.insert(twin.place);
            matched.insert(twin.stored.id);
            if twin.author != self.unnamed && is_imported(twin.stored.author_kind) {
                let renamed = (twin.stored.id, twin.author.clone());
                differences.renamed.push(renamed);
            }
        }
        unmatched.retain(|stored| !matched.contains(&stored.id) && is_imported(stored.author_kind));
        differences
            .superseded
            .extend(self.superseded(&unmatched, &identities));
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

    /// Weighs the twins against the `stored` captions of the file's images. The `matched` ones are in
    /// the file under their own authors.
    fn identify(
        &self,
        mut twins: Vec<Twin<'a>>,
        stored: &[&StoredCaption],
        matched: &HashSet<CaptionId>,
    ) -> Identities<'a> {
        let row_counts = self.rows.iter().counts_by(|&(_, row)| &row.origin.author);
        let stored_counts = stored.iter().counts_by(|stored| stored.caption.author);
        let all_counts = self.stored.iter().counts_by(|stored| stored.caption.author);
        let twin_counts = twins.iter().counts_by(|twin| twin.author);
        let pair = |twin: &Twin<'a>| (twin.stored.caption.author, twin.author);
        let shared_counts = twins.iter().counts_by(pair);
        let repeated_authors: HashSet<_> = stored
            .iter()
            .filter(|stored| matched.contains(&stored.id))
            .map(|stored| stored.caption.author)
            .collect();
        let twin_count = twins.len();
        let other_rows = self.rows.len() - matched.len();
        let is_renaming = is_mostly_shared(twin_count, [other_rows, stored.len() - matched.len()]);
        let may_be_correction = twin_count >= MIN_SHARED || 2 * twin_count >= other_rows;

        let mut identities = Identities::default();
        twins.retain(|twin| {
            let (author, name) = pair(twin);
            let shared = shared_counts[&(author, name)];
            let sizes = [stored_counts[&author], row_counts[name]];
            let is_either_unnamed =
                name == self.unnamed || twin.stored.author_kind == AuthorKind::Unnamed;
            let is_renamed_with_others = is_renaming && 2 * twin_counts[name] >= row_counts[name];
            let needs_less = is_renamed_with_others || is_either_unnamed && may_be_correction;
            let is_same_person = is_mostly_shared(shared, sizes)
                || needs_less && sizes.iter().any(|&size| 2 * shared >= size);
            if is_same_person {
                identities.other_names.insert((author, name));
            }
            let adds_nothing =
                twin_count == other_rows && (twin_count > 1 || all_counts[&author] == 1);
            // The file repeats other captions of that author, and gives this one to someone else.
            let has_moved = repeated_authors.contains(&author);
            is_same_person
                || is_either_unnamed
                || is_renamed_with_others
                || adds_nothing
                || has_moved
        });
        if is_mostly_shared(twins.len(), [self.rows.len(), stored.len()]) {
            identities.minor_authors = all_counts
                .into_iter()
                .filter_map(|(author, count)| (count < MIN_SHARED).then_some(author))
                .collect();
            identities.minor_names = row_counts
                .into_iter()
                .filter_map(|(name, count)| (count < MIN_SHARED).then_some(name))
                .collect();
        }
        identities.twins = twins;
        identities
    }

    /// Picks the `unmatched` captions for whose image and writer the file has another.
    fn superseded(&self, unmatched: &[&StoredCaption], who: &Identities<'a>) -> Vec<CaptionId> {
        let origins: HashSet<_> = self
            .rows
            .iter()
            .map(|(_, row)| (&row.origin.author, row.origin.image))
            .collect();
        let (mut superseded, others): (Vec<&StoredCaption>, Vec<_>) =
            unmatched.iter().copied().partition(|stored| {
                let author = RowAuthor::Stored(stored.caption.author);
                origins.contains(&(&author, stored.caption.image))
            });

        let twin_places: HashSet<_> = who.twins.iter().map(|twin| twin.place).collect();
        let names_by_image = self
            .rows
            .iter()
            .filter(|(place, _)| !twin_places.contains(place))
            .map(|(_, row)| (row.origin.image, &row.origin.author))
            .into_group_map();
        let is_known = |stored: &StoredCaption, name: &RowAuthor| {
            who.other_names.contains(&(stored.caption.author, name))
        };
        let is_known_or_minor = |stored: &StoredCaption, name: &RowAuthor| {
            let is_minor_author = who.minor_authors.contains(&stored.caption.author);
            let is_minor_name = who.minor_names.contains(name);
            is_known(stored, name)
                || is_minor_author && (is_minor_name || name == self.unnamed)
                || is_minor_name && stored.author_kind == AuthorKind::Unnamed
        };
        let by_image = others
            .into_iter()
            .into_group_map_by(|stored| stored.caption.image);
        for (image, stored) in by_image {
            if let Some(names) = names_by_image.get(&image) {
                let replaced = replaced(&stored, names, is_known_or_minor)
                    .or_else(|| replaced(&stored, names, is_known));
                superseded.extend(replaced.unwrap_or_default());
            }
        }
        superseded.iter().map(|stored| stored.id).sorted().collect()
    }
}

/// Picks those of an image's captions that its rows, which have these `names`, may replace. With
/// fewer rows than such captions, nothing tells which are meant.
fn replaced<'s>(
    stored: &[&'s StoredCaption],
    names: &[&RowAuthor],
    is_same: impl Fn(&StoredCaption, &RowAuthor) -> bool,
) -> Option<Vec<&'s StoredCaption>> {
    let mut captions = stored.to_vec();
    captions.retain(|stored| names.iter().any(|name| is_same(stored, name)));
    let rows = names
        .iter()
        .filter(|name| captions.iter().any(|stored| is_same(stored, name)))
        .count();
    (captions.len() <= rows).then_some(captions)
}
