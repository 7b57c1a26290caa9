//! Adding, removing and checking models. No page may call [`add`], since it aims the server at an
//! address and names a variable of its environment.

use tacit_domain::models::{Model, Outcome, Usage, prompts};
use tacit_domain::parse;
use tacit_imaging::scenes;

use crate::clients::models::{Client, Failure};
use crate::service::{Actor, Core, Error, Result, blocking, changes};
use crate::store::models::added;

/// A check sends the drawn scene with this number.
const SCENE: u64 = 1;

pub async fn all(core: &Core) -> Result<Vec<Model>> {
    Ok(added::all(&mut core.db.read().await?).await?)
}

pub async fn get(core: &Core, name: &str) -> Result<Model> {
    let models = all(core).await?;
    let found = models
        .iter()
        .find(|model| model.name.as_str().eq_ignore_ascii_case(name.trim()));
    let names = models.iter().map(|model| model.name.as_str());
    found.cloned().ok_or_else(|| {
        Error::NotFound(parse::unknown(name, "is not a model that has been added", names).0)
    })
}

pub async fn add(core: &Core, actor: &Actor, model: &Model) -> Result<()> {
    let mut tx = core.db.write().await?;
    if !added::insert(&mut tx, model).await? {
        return Err(Error::conflict(format!(
            "there is already a model named “{}”; remove it first to change it",
            model.name
        )));
    }
    let action = format!(
        "Added the model “{}”, which is {} at {}",
        model.name,
        model.model_id,
        model.url.host()
    );
    changes::commit(core, tx, actor, None, action).await
}

/// Removes a model. Its captions, predictions and requests stay.
pub async fn remove(core: &Core, actor: &Actor, model: &Model) -> Result<()> {
    let mut tx = core.db.write().await?;
    added::delete(&mut tx, &model.name).await?;
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Removed the model “{}”", model.name),
    )
    .await
}

/// A model's description of a drawn scene.
pub struct Checked {
    /// These are the things that the scene shows.
    pub drawn: [&'static str; 3],
    pub reply: String,
    pub usage: Option<Usage>,
}

/// Sends one drawn image, once, and fails unless the reply could be used.
pub async fn check(model: &Model) -> Result<Checked> {
    let drawn = blocking(|| tacit_imaging::prepare(&scenes::draw(SCENE))).await?;
    let jpeg = drawn.map_err(anyhow::Error::from)?.jpeg;
    let exchange = client(model.clone())?
        .ask_once(prompts::FOR_CHECK, &jpeg)
        .await
        .map_err(outside)?;
    let problem = match exchange.reply {
        Ok(reply) => {
            return Ok(Checked {
                drawn: scenes::things(SCENE).map(|thing| thing.name),
                reply,
                usage: exchange.usage,
            });
        }
        Err(Outcome::Rejected) => format!(
            "the endpoint did not take the request. The model id may be wrong, or the model may not take images. It said: {}",
            Failure::message_in(&exchange.raw_reply)
        ),
        Err(Outcome::Refused) => "the model declined to describe a simple drawing".into(),
        Err(outcome) => format!(
            "the reply was {}. A model that thinks first can use up its {} tokens; add it with a higher --max-tokens",
            outcome.label(),
            model.limits.max_tokens
        ),
    };
    Err(Error::outside(problem))
}

pub(super) fn client(model: Model) -> Result<Client> {
    Client::new(model).map_err(outside)
}

#[expect(clippy::needless_pass_by_value, reason = "it is passed to `map_err`")]
pub(super) fn outside(failure: Failure) -> Error {
    Error::outside(failure.to_string())
}
