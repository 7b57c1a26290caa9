//! Reads what a datasheet says of each study.

use tacit_domain::redaction::Redactor;
use tacit_domain::study::Study;
use tacit_formats::release::contents::{CheckPart, StudyPart};
use tacit_formats::results::data_card::DataCard;
use tacit_store::Conn;
use tacit_store::checks::{results, source};
use tacit_store::collect::{recollections, submissions};
use tacit_store::results::released;

use crate::results::quality;
use crate::{Result, study};

/// Its card has yet to be given the captions and their writers.
pub(super) async fn describe(
    conn: &mut Conn,
    study: &Study,
    redactor: &Redactor,
) -> Result<StudyPart> {
    let mut checks = Vec::new();
    for check in source::checks_of(conn, study).await? {
        let mut card = card(conn, &check, redactor).await?;
        card.workers = results::checkers(conn, check.id)
            .await?
            .iter()
            .filter(|checker| checker.counts)
            .count();
        checks.push(CheckPart {
            card,
            consents: consents(conn, &check, redactor).await?,
        });
    }
    Ok(StudyPart {
        card: card(conn, study, redactor).await?,
        quality: quality::read(conn, study).await?,
        consents: consents(conn, study, redactor).await?,
        checks,
        collected_again: recollections::count_collected(conn, study.id).await?,
    })
}

async fn card(conn: &mut Conn, study: &Study, redactor: &Redactor) -> Result<DataCard> {
    let terms = submissions::terms_used(conn, study.id).await?;
    Ok(DataCard::new(
        study::stored_spec(conn, study).await?,
        terms,
        redactor,
    ))
}

async fn consents(conn: &mut Conn, study: &Study, redactor: &Redactor) -> Result<Vec<String>> {
    let texts = released::consents(conn, study.id).await?;
    Ok(texts
        .iter()
        .map(|text| redactor.without_codes(text))
        .collect())
}
