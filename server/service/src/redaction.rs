//! Reads the rows that leave Tacit, in an export, a report or a request to a model, without the ids
//! and codes that someone typed into them.

use std::collections::BTreeMap;

use tacit_domain::id::{AuthorId, StudyId};
use tacit_domain::participant::ParticipantId;
use tacit_domain::redaction::{IN_PLACE_OF_QUOTATION, Redactor};
use tacit_domain::study::Study;
use tacit_store::checks::results::{CheckAnswerRow, CheckRow};
use tacit_store::checks::source;
use tacit_store::guesses::GuessRow;
use tacit_store::models::exported::StoredRequest;
use tacit_store::models::unanswered;
use tacit_store::results::answers::AnswerRow;
use tacit_store::results::finished::{CaptionRow, CaptionWithHits, HitRow};
use tacit_store::results::given_labels::LabelRow;
use tacit_store::results::released::CaptionOfFile;
use tacit_store::results::workers::WorkerRow;
use tacit_store::study::{codes, lexicons, purge, studies};
use tacit_store::{Conn, Paged, Pages};

use crate::Result;

/// Returns the redactor for the study's texts. It also knows the ids and codes of the studies that share its captions.
pub async fn redactor(conn: &mut Conn, study: StudyId) -> Result<Redactor> {
    redactor_among(conn, study, &[]).await
}

/// Does as [`redactor`] for texts that leave together with those of the `others`.
pub(crate) async fn redactor_among(
    conn: &mut Conn,
    study: StudyId,
    others: &[Study],
) -> Result<Redactor> {
    let study = studies::get(conn, study).await?;
    let mut related = BTreeMap::new();
    for one in others.iter().chain([&study]) {
        let sharing = source::sharing_captions(conn, one).await?;
        related.extend(sharing.into_iter().map(|one| (one.id, one)));
    }
    let lexicon = lexicons::of_study(conn, study.id).await?;
    let mut redactor = Redactor::new([], study.settings.recruitment, &[], &lexicon);
    for one in related.values() {
        let (ids, codes) = (ids(conn, one).await?, codes::all(conn, one.id).await?);
        redactor = redactor.with(ids, one.settings.recruitment, &codes, &lexicon);
    }
    Ok(redactor)
}

/// Returns the redactor for a purge. The codes stay known, so the stored texts can keep them.
pub(super) async fn of_ids(conn: &mut Conn, study: StudyId) -> Result<Redactor> {
    let study = studies::get(conn, study).await?;
    let lexicon = lexicons::of_study(conn, study.id).await?;
    Ok(Redactor::new(
        ids(conn, &study).await?,
        study.settings.recruitment,
        &[],
        &lexicon,
    ))
}

/// Lists the study's ids, but for Prolific's, which are known by their shape.
async fn ids(conn: &mut Conn, study: &Study) -> Result<Vec<(AuthorId, ParticipantId)>> {
    let mut known = purge::signatures(conn, study.id).await?;
    if !study.settings.uses_prolific() {
        known.extend(purge::panel_ids(conn, study.id).await?);
    }
    Ok(known
        .into_iter()
        .map(|known| (known.author, known.id))
        .collect())
}

/// Reads the next page of rows to publish. Returns `None` after the last.
pub async fn next_page<Row: Paged + Redact>(
    conn: &mut Conn,
    pages: &mut Pages<Row>,
    redactor: &Redactor,
) -> Result<Option<Vec<Row>>> {
    let mut page = pages.next(conn).await?;
    for row in page.iter_mut().flatten() {
        row.redact(redactor);
    }
    Ok(page)
}

/// A row that holds typed text.
pub trait Redact {
    fn redact(&mut self, redactor: &Redactor);
}

impl Redact for CaptionRow {
    fn redact(&mut self, redactor: &Redactor) {
        self.text = redactor.caption(&self.text, self.author.id);
        self.edit = self
            .edit
            .as_ref()
            .map(|edit| redactor.caption(edit, self.author.id));
        if let Some(transcript) = self
            .spoken
            .as_mut()
            .and_then(|spoken| spoken.transcript.as_mut())
        {
            *transcript = redactor.text(transcript, Some(self.author.id));
        }
    }
}

impl Redact for CaptionOfFile {
    fn redact(&mut self, redactor: &Redactor) {
        self.caption.redact(redactor);
    }
}

impl Redact for CaptionWithHits {
    fn redact(&mut self, redactor: &Redactor) {
        self.caption.redact(redactor);
    }
}

/// A choice among options has nothing typed in it.
impl Redact for AnswerRow {
    fn redact(&mut self, _: &Redactor) {}
}

/// Its texts had their ids and codes taken out before they were stored.
impl Redact for CheckAnswerRow {
    fn redact(&mut self, _: &Redactor) {}
}

/// Its caption had its ids and codes taken out before it was shown.
impl Redact for GuessRow {
    fn redact(&mut self, _: &Redactor) {}
}

impl Redact for CheckRow {
    fn redact(&mut self, redactor: &Redactor) {
        if let Some(text) = &mut self.check.text {
            *text = redactor.caption(text, self.writer);
        }
    }
}

impl Redact for HitRow {
    fn redact(&mut self, redactor: &Redactor) {
        self.caption.redact(redactor);
    }
}

impl Redact for LabelRow {
    fn redact(&mut self, redactor: &Redactor) {
        self.caption.redact(redactor);
        if let Some(note) = &mut self.past.label.note {
            *note = redactor.text(note, Some(self.caption.author.id));
        }
    }
}

impl Redact for WorkerRow {
    fn redact(&mut self, redactor: &Redactor) {
        let typed = self
            .answers
            .0
            .iter_mut()
            .filter(|answer| answer.is_free_text);
        for text in typed.filter_map(|answer| answer.text.as_mut()) {
            *text = redactor.text(text, Some(self.submission.identity.author));
        }
    }
}

impl Redact for unanswered::Hit {
    fn redact(&mut self, redactor: &Redactor) {
        if let Some(author) = self.author {
            self.caption = redactor.caption(&self.caption, author);
        }
    }
}

impl Redact for StoredRequest {
    fn redact(&mut self, redactor: &Redactor) {
        // JSON's escapes can hide an id from the search, so a quoted caption is replaced whole.
        if let Some((caption, author)) = self.judged_caption.as_ref().zip(self.judged_author) {
            let typed = quoted(caption);
            let redacted = quoted(&redactor.caption(caption, author));
            if typed != redacted && self.prompt.contains(&typed) {
                self.prompt = self.prompt.replace(&typed, &redacted);
                self.raw_reply = IN_PLACE_OF_QUOTATION.into();
            }
        }
        self.prompt = redactor.text(&self.prompt, None);
        self.raw_reply = redactor.text(&self.raw_reply, None);
    }
}

/// Writes a caption as it stands in a judge's prompt.
pub fn quoted(caption: &str) -> String {
    serde_json::Value::from(caption).to_string()
}
