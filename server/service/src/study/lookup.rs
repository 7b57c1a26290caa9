//! Finding studies and their conditions.

use tacit_domain::parse::{self, Invalid};
use tacit_domain::study::{Condition, Study, StudySpec};
use tacit_store::Conn;
use tacit_store::results::finished::{Selection, Whose};
use tacit_store::study::{conditions, lexicons, studies};

use crate::{Core, Error, Result};

pub async fn find(core: &Core, slug: &str) -> Result<Option<Study>> {
    match slug.parse() {
        Ok(slug) => Ok(studies::by_slug(&mut core.db.read().await?, &slug).await?),
        Err(_) => Ok(None),
    }
}

/// Finds a study for staff. The error names the studies that do exist.
pub async fn get(core: &Core, slug: &str) -> Result<Study> {
    if let Some(study) = find(core, slug).await? {
        return Ok(study);
    }
    let all = all(core).await?;
    let known = all.iter().map(|study| study.settings.slug.as_str());
    Err(Error::NotFound(
        parse::unknown(slug, "is not a study", known).0,
    ))
}

/// Lists the studies, newest first.
pub async fn all(core: &Core) -> Result<Vec<Study>> {
    Ok(studies::all(&mut core.db.read().await?).await?)
}

/// Returns all that a study file says of the study.
pub async fn spec(core: &Core, study: &Study) -> Result<StudySpec> {
    stored_spec(&mut core.db.read().await?, study).await
}

pub(crate) async fn stored_spec(conn: &mut Conn, study: &Study) -> Result<StudySpec> {
    let conditions = conditions::of_study(conn, study.id).await?;
    let conditions = conditions
        .into_iter()
        .map(|condition| condition.spec)
        .collect();
    Ok(StudySpec {
        settings: study.settings.clone(),
        conditions,
        lexicon: lexicons::of_study(conn, study.id).await?,
    })
}

pub(crate) fn condition_named<'a>(
    conditions: &'a [Condition],
    name: &str,
) -> Result<&'a Condition, Invalid> {
    let names = conditions
        .iter()
        .map(|condition| condition.spec.name.as_str());
    let found = conditions
        .iter()
        .find(|condition| condition.spec.has_name(name));
    found.ok_or_else(|| parse::unknown(name, "is not a condition of this study", names))
}

/// Selects the captions of the condition with this name, or of all if it is empty.
pub(crate) async fn selection(
    conn: &mut Conn,
    study: &Study,
    whose: Whose,
    name: &str,
) -> Result<Selection> {
    let conditions = conditions::of_study(conn, study.id).await?;
    let condition = (!name.is_empty())
        .then(|| condition_named(&conditions, name))
        .transpose()?;
    Ok(Selection {
        study: study.id,
        whose,
        condition: condition.map(|condition| condition.id),
    })
}
