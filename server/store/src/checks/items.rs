//! What the items of a check or a guess show.

use tacit_domain::id::{CaptionId, CheckId, ImageId, ItemId, ShownId, SubmissionId};
use tacit_domain::images::Photo;

use crate::collect::items::take_ids;
use crate::db::{Conn, IdList, Result, Tx, from_row, insert_rows, params, sql};

#[derive(Clone, Debug)]
pub struct ItemContent {
    pub image: ImageId,
    pub caption: CaptionId,
    pub basis: Option<CheckId>,
    pub text: String,
    pub is_planted: bool,
}

from_row!(ItemContent { image = "image_id", caption = "caption_id", basis = "basis_id", text, is_planted });

pub struct StoredContent {
    pub id: ShownId,
    pub content: ItemContent,
    pub photo: Photo,
    pub photo_name: String,
}

from_row!(StoredContent { id = "item_id", content, photo, photo_name = "name" });

/// Gives a submission these items, in the order given, and returns their ids. A draft begins as the caption's text if that `is_editable`.
pub async fn insert(
    tx: &mut Tx,
    submission: SubmissionId,
    contents: &[ItemContent],
    is_editable: bool,
) -> Result<Vec<ItemId>> {
    let first = take_ids(tx, contents.len()).await?;
    let numbered = || (first..).zip(contents);
    let items = (numbered().enumerate()).map(|(position, (id, content))| {
        let draft = if is_editable {
            content.text.as_str()
        } else {
            ""
        };
        params![id, submission, position, id, draft]
    });
    insert_rows(
        tx,
        "items (id, submission_id, position, shown, text)",
        "",
        items.collect(),
    )
    .await?;

    let rows = numbered().map(|(id, content)| {
        params![
            id,
            content.image,
            content.caption,
            content.basis,
            content.text,
            content.is_planted
        ]
    });
    let into = "check_items (item_id, image_id, caption_id, basis_id, text, is_planted)";
    insert_rows(tx, into, "", rows.collect()).await?;
    Ok(numbered().map(|(id, _)| ItemId(id)).collect())
}

/// Returns what these items show, but for those that have been withdrawn.
pub async fn get(conn: &mut Conn, ids: &[ShownId]) -> Result<Vec<StoredContent>> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT t.item_id, t.image_id, t.caption_id, t.basis_id, t.text, t.is_planted, i.name, i.digest, i.width, i.height
         FROM check_items t JOIN images i ON i.id = t.image_id WHERE t.item_id IN {listed}",
        IdList(ids)
    )
    .all(conn)
    .await
}

pub async fn set_caught(tx: &mut Tx, id: ShownId, is_caught: bool) -> Result<()> {
    sql!(
        "UPDATE check_items SET is_caught = $2 WHERE item_id = $1",
        id,
        is_caught
    )
    .change_any(tx)
    .await
}
