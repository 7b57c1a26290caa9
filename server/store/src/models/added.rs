//! The models that have been added to the install.

use tacit_domain::models::{Limits, Model};
use tacit_domain::parse::Slug;

use crate::db::{from_row, sql};
use crate::{Conn, Result, Tx};

from_row!(Model {
    name,
    url,
    model_id,
    key_variable,
    temperature,
    limits
});
from_row!(Limits {
    concurrency,
    max_tokens
});

pub async fn all(conn: &mut Conn) -> Result<Vec<Model>> {
    sql!("SELECT * FROM models ORDER BY name").all(conn).await
}

/// Adds the model. Returns false if its name is taken.
pub async fn insert(tx: &mut Tx, model: &Model) -> Result<bool> {
    let insertion = sql!(
        "INSERT INTO models (name, url, model_id, key_variable, concurrency, max_tokens, temperature)
         VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
        model.name,
        model.url,
        model.model_id,
        model.key_variable,
        model.limits.concurrency,
        model.limits.max_tokens,
        model.temperature,
    );
    Ok(insertion.run(tx).await? == 1)
}

pub async fn delete(tx: &mut Tx, name: &Slug) -> Result<()> {
    sql!("DELETE FROM models WHERE name = $1", name)
        .change_any(tx)
        .await
}
