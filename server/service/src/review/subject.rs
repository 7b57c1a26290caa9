//! What the study or the audit under review has besides its hits.

use tacit_domain::audit::subject::Subject;
use tacit_domain::redaction::Redactor;
use tacit_domain::study::lexicon::Lexicon;
use tacit_store::Conn;
use tacit_store::review::Owner;
use tacit_store::study::lexicons;

use crate::Result;
use crate::redaction;

pub async fn lexicon(conn: &mut Conn, subject: &Subject) -> Result<Lexicon> {
    match subject {
        Subject::Study(study) => Ok(lexicons::of_study(conn, study.id).await?),
        Subject::Audit(saved) => Ok(saved.audit.lexicon()),
    }
}

/// An audit has none, since its texts are not workers'.
pub async fn redactor(conn: &mut Conn, owner: Owner) -> Result<Option<Redactor>> {
    match owner.study() {
        Some(study) => redaction::redactor(conn, study).await.map(Some),
        None => Ok(None),
    }
}
