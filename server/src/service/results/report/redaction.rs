//! Takes participants' ids and completion codes out of what a report publishes.

use itertools::Itertools;
use tacit_domain::study::{Study, StudySpec};

use crate::formats::study::study_file;
use crate::service::Result;
use crate::service::study::StudyIds;
use crate::store::Conn;

const IN_PLACE_OF_CODE: &str = "[code]";

pub(super) struct Redaction {
    ids: StudyIds,
    codes: Vec<String>,
}

impl Redaction {
    pub async fn read(conn: &mut Conn, study: &Study) -> Result<Self> {
        let codes = [
            &study.settings.completion_code,
            &study.settings.no_consent_code,
        ];
        Ok(Self {
            ids: StudyIds::read(conn, study.id).await?,
            codes: codes
                .into_iter()
                .flatten()
                .map(ToString::to_string)
                .collect(),
        })
    }

    /// Returns text that a worker typed, or that quotes such text, as it may be published.
    pub fn typed_text(&self, text: &str) -> String {
        self.without_codes(self.ids.remove_from(text).as_deref().unwrap_or(text))
    }

    pub fn without_codes(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for code in &self.codes {
            text = replace_word(&text, code);
        }
        text
    }

    /// Writes the study file without the settings that would let a reader claim pay, or that only
    /// this install knows.
    pub fn study_file(&self, spec: &StudySpec) -> String {
        let mut spec = spec.clone();
        spec.settings.completion_code = None;
        spec.settings.no_consent_code = None;
        spec.settings.return_url = None;
        spec.settings.exclude_participants_of.clear();
        self.without_codes(&study_file::write(&spec))
    }
}

/// Replaces the code where it is not part of a longer word.
fn replace_word(text: &str, code: &str) -> String {
    let parts = text.split(code).collect_vec();
    let mut replaced = parts[0].to_owned();
    for (before, after) in parts.iter().tuple_windows() {
        let is_in_word = before.ends_with(|c: char| c.is_ascii_alphanumeric())
            || after.starts_with(|c: char| c.is_ascii_alphanumeric());
        replaced.extend([if is_in_word { code } else { IN_PLACE_OF_CODE }, after]);
    }
    replaced
}
