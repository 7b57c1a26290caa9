//! Adding, removing and checking models. No page may call [`add`], since it aims the server at an
//! address and names a variable of its environment.

use tacit_clients::models::{Client, Failure, Settings};
use tacit_domain::models::{Model, Outcome, Usage};
use tacit_domain::parse;
use tacit_domain::study::{Study, StudyState};
use tacit_imaging::scenes;
use tacit_store::models::added;
use tacit_store::models::requests::Sent;
use tacit_store::study::studies;

use crate::{Actor, Core, Error, Result, blocking, changes};

/// The number of the drawn scene that shows whether an endpoint works.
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
    let is_needed_by = |study: &Study| {
        matches!(study.state, StudyState::Open | StudyState::Paused)
            && study.has_speech
            && study.settings.transcriber.as_ref() == Some(&model.name)
    };
    if let Some(study) = studies::all(&mut tx).await?.into_iter().find(is_needed_by) {
        return Err(Error::conflict(format!(
            "it is the transcriber of the study “{}”; name another there, or close that first",
            study.settings.slug
        )));
    }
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
    let client = client(model.clone()).await?;
    let exchange = client.ask_about_drawing().await.map_err(outside)?;
    let problem = match exchange.completion.reply() {
        Ok(reply) => {
            return Ok(Checked {
                drawn: scenes::things(SCENE).map(|thing| thing.name),
                reply,
                usage: exchange.completion.usage,
            });
        }
        Err(Outcome::Refused) => "the model declined to describe a simple drawing".into(),
        Err(outcome) => format!(
            "the reply was {}. A model that thinks first can use up its {} tokens; add it with a higher --max-tokens",
            outcome.label(),
            model.limits.max_tokens
        ),
    };
    Err(Error::outside(problem))
}

pub(super) async fn client(model: Model) -> Result<Client> {
    let drawn = blocking(|| tacit_imaging::prepare(&scenes::draw(SCENE))).await?;
    Client::new(model, drawn.map_err(anyhow::Error::from)?.jpeg).map_err(outside)
}

/// Refuses to mix a model's work with what its name did `earlier` as another model, or at another temperature.
pub(super) fn require_unchanged(model: &Model, earlier: Option<Sent>) -> Result<()> {
    let Some(Sent { model_id, settings }) = earlier else {
        return Ok(());
    };
    let temperature = Settings::from_json(&settings).and_then(|settings| settings.temperature());
    model
        .require_same_as(&model_id, temperature)
        .map_err(|problem| Error::conflict(problem.0))
}

#[expect(clippy::needless_pass_by_value, reason = "it is passed to `map_err`")]
pub(crate) fn outside(failure: Failure) -> Error {
    Error::outside(failure.to_string())
}
