//! A second study, of generated workers, captions and labels, so that a newcomer sees every page at
//! work. No person wrote or judged any of it.

mod captions;
mod guesses;
mod labels;
mod workers;

use std::time::Duration;

use tacit_domain::pay::ledger::Outcome;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::{Study, StudyPreset, StudyState};

use self::captions::Scenes;
use crate::images::{Candidate, Import};
use crate::{Actor, Core, Result, blocking, pay, study};

pub const SLUG: &str = "sample";
pub(super) const SET: &str = "sample-scenes";
const SCENES: u64 = 60;
const DISPLAY_NAMES: [&str; 4] = ["COCO", "LLaVA-1.5", "PixMo", "Ours"];

/// Makes the study. One that exists is left as it is.
pub async fn study(core: &Core) -> Result<()> {
    if study::find(core, SLUG).await?.is_some() {
        return Ok(());
    }
    let actor = Actor::command_line();
    let study = open(core, &actor).await?;
    let scenes = blocking(|| Scenes::new(SCENES)).await?;
    let conditions = study::condition_names(core, &study).await?;

    let mut crowd = workers::Crowd::new(core, &study, &scenes, &conditions);
    crowd.work_until(24).await?;
    let payment = pay::reserve(core, &actor, &study).await?;
    pay::settle(
        core,
        &actor,
        &study,
        payment.id,
        Outcome::Paid,
        "Generated. No money was paid.",
    )
    .await?;
    crowd.work_until(usize::MAX).await?;
    study::set_state(core, &actor, &study, StudyState::Closed).await?;
    labels::add(core, &actor, &study, &crowd.truths).await?;
    Box::pin(guesses::study(core, &actor, &study)).await
}

async fn open(core: &Core, actor: &Actor) -> Result<Study> {
    let set = SET.parse()?;
    let candidates = (1..=SCENES).map(Candidate::scene).collect();
    Import::begin(core, actor, &set, candidates)
        .await?
        .run(drop)
        .await?;

    let mut spec = StudyPreset::Paper.spec(&set, &core.random.completion_code());
    let settings = &mut spec.settings;
    settings.slug = SLUG.parse()?;
    settings.title = "Generated sample data, not a real study".into();
    // A study on Prolific would have its made-up ids looked up there.
    settings.recruitment = Recruitment::Panel;
    settings.completion_code = None;
    settings.items_per_worker = 5;
    settings.terms.estimate = Duration::from_mins(3);
    for (condition, name) in spec.conditions.iter_mut().zip(DISPLAY_NAMES) {
        condition.display_name = Some(name.into());
    }
    let study = study::create(core, actor, spec, None).await?;
    study::set_state(core, actor, &study, StudyState::Open).await?;
    study::get(core, SLUG).await
}
