//! Finds a study's participants' ids where people have typed them.

use std::collections::HashSet;

use tacit_domain::id::StudyId;
use tacit_domain::participant::TypedIds;
use tacit_domain::prolific::{ProlificId, without_ids};

use crate::service::Result;
use crate::store::Conn;
use crate::store::study::{purge, studies};

pub(in crate::service) enum StudyIds {
    Prolific(HashSet<ProlificId>),
    Panel(TypedIds),
}

impl StudyIds {
    /// This replaces a model's prompt or reply about a caption that holds an id.
    pub const IN_PLACE_OF_QUOTATION: &str = "[removed, since it quoted an id]";

    pub async fn read(conn: &mut Conn, study: StudyId) -> Result<Self> {
        Ok(
            if studies::get(conn, study).await?.settings.uses_prolific() {
                Self::Prolific(purge::prolific_ids(conn, study).await?)
            } else {
                Self::Panel(TypedIds::new(&purge::panel_ids(conn, study).await?))
            },
        )
    }

    /// Returns the text without the ids, or `None` if it has none.
    pub fn remove_from(&self, text: &str) -> Option<String> {
        match self {
            Self::Prolific(ids) => without_ids(text, ids),
            Self::Panel(ids) => ids.remove_from(text),
        }
    }
}
