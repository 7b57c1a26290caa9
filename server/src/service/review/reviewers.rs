//! The names under which a study's labels are stored.

use tacit_domain::review::reviewer::Reviewers;
use tacit_domain::study::Study;

use super::hits::settle;
use crate::service::{Actor, Core, Error, Result, changes};
use crate::store::Conn;
use crate::store::accounts::users;
use crate::store::review::labels;
use crate::store::study::studies;

/// The study's reviewers come first, and then the accounts that have yet to label anything.
pub(crate) async fn known(conn: &mut Conn, study: &Study) -> Result<Reviewers> {
    let in_study = labels::reviewers(conn, study.id).await?;
    Ok(Reviewers::new(
        in_study.into_iter().chain(account_names(conn).await?),
    ))
}

async fn account_names(conn: &mut Conn) -> Result<Vec<String>> {
    Ok(users::all(conn)
        .await?
        .into_iter()
        .map(|user| user.name.to_string())
        .collect())
}

/// Joins the reviewers whose names are alike. Where several of them labelled a hit, the latest label
/// stands. Returns the names that remain of them.
pub async fn merge_lookalikes(core: &Core, actor: &Actor, study: &Study) -> Result<Vec<String>> {
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let accounts = Reviewers::new(account_names(&mut tx).await?);
    let mut kept_names = Vec::new();
    for group in Reviewers::new(labels::reviewers(&mut tx, study.id).await?).lookalikes() {
        // An account goes on labelling under its own spelling.
        let kept = accounts.first_like(&group[0]).unwrap_or(&group[0]);
        for name in group.iter().filter(|name| *name != kept) {
            for hit in labels::rename_reviewer(&mut tx, study.id, name, kept).await? {
                settle(&mut tx, study.settings.double_label_percent, &hit).await?;
            }
        }
        kept_names.push(kept.to_owned());
    }
    if kept_names.is_empty() {
        return Err(Error::conflict("no two reviewers’ names are alike"));
    }
    let action = format!(
        "Merged the spellings of these reviewers: {}",
        kept_names.join(", ")
    );
    changes::commit(core, tx, actor, Some(&study), action)
        .await
        .map(|()| kept_names)
}
