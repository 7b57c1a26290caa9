//! The captions that a model is asked to check, or to guess the photo of.

use tacit_domain::id::StudyId;
use tacit_store::Conn;
use tacit_store::models::unanswered::{self, Caption, OfCaptions};

use super::kind::Cursor;
use crate::{Result, redaction};

/// Captions are read just before they are sent, so that an erasure soon stops them going out.
pub(super) const READ_AHEAD: usize = 20;

/// Returns the next captions that the model has not answered about, with their texts as a prompt
/// quotes them. After the last there is `None`.
pub(super) async fn next(
    conn: &mut Conn,
    study: StudyId,
    asked: OfCaptions,
    model: &str,
    cursor: &mut Cursor,
    limit: usize,
) -> Result<Option<Vec<Caption>>> {
    let mut captions = unanswered::captions(conn, study, asked, model, cursor.after, limit).await?;
    let Some(last) = captions.last() else {
        return Ok(None);
    };
    cursor.after = last.id.0;
    let redactor = redaction::redactor(conn, study).await?;
    for caption in &mut captions {
        caption.text = redaction::quoted(&redactor.caption(&caption.text, caption.writer));
    }
    Ok(Some(captions))
}
