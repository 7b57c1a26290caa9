//! What a researcher says about a scored model: its compute, its group and its training data.

use tacit_domain::benchmarks::parse_label;
use tacit_domain::id::ScoredModelId;
use tacit_domain::parse;
use tacit_domain::review::reviewer::comparable;
use tacit_store::benchmarks::scored_models;
use tacit_store::{Tx, audit};

use crate::{Actor, Core, Error, Result, changes};

/// Each field is as it was typed. `None` leaves what is stored, and an empty text clears it.
#[derive(Clone, Debug, Default)]
pub struct Description {
    pub compute: Option<String>,
    pub group: Option<String>,
    pub trained_on: Option<String>,
}

impl Description {
    pub(super) async fn store(&self, tx: &mut Tx, model: ScoredModelId) -> Result<()> {
        if let Some(typed) = &self.compute {
            scored_models::set_compute(tx, model, filled(typed).map(str::parse).transpose()?)
                .await?;
        }
        if let Some(typed) = &self.group {
            scored_models::set_group(tx, model, filled(typed).map(parse_label).transpose()?)
                .await?;
        }
        if let Some(typed) = &self.trained_on {
            let audits = audit::all(tx).await?;
            let named = |name: &str| {
                let found = audits
                    .iter()
                    .find(|audit| audit.name.as_str().eq_ignore_ascii_case(name));
                let names = audits.iter().map(|audit| audit.name.as_str());
                found
                    .map(|audit| audit.id)
                    .ok_or_else(|| parse::unknown(name, "is not a saved audit", names))
            };
            scored_models::set_audit(tx, model, filled(typed).map(named).transpose()?).await?;
        }
        Ok(())
    }
}

fn filled(typed: &str) -> Option<&str> {
    Some(typed.trim()).filter(|text| !text.is_empty())
}

/// Changes the description of the model with this label, on all benchmarks.
pub async fn describe(
    core: &Core,
    actor: &Actor,
    label: &str,
    description: &Description,
) -> Result<()> {
    let mut tx = core.db.write().await?;
    let models = scored_models::all(&mut tx).await?;
    let Some(model) = models
        .iter()
        .find(|model| comparable(&model.label) == comparable(label))
    else {
        let labels = models.iter().map(|model| model.label.as_str());
        return Err(Error::NotFound(
            parse::unknown(label, "has answered no benchmark", labels).0,
        ));
    };
    description.store(&mut tx, model.id).await?;
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Described the scored model “{}”", model.label),
    )
    .await
}
