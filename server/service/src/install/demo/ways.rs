//! A study in which one can type, speak, or single a photo out among lookalikes. It needs no model.

use tacit_domain::parse::Slug;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::{
    ConditionSpec, Input, InstructionPreset, Manner, StudyPreset, StudyState,
};

use super::sample;
use crate::{Actor, Core, Result, study};

pub const SLUG: &str = "demo-ways";

/// Makes and opens the study, on the sample's scenes. One that exists is left as it is.
pub async fn study(core: &Core) -> Result<()> {
    if study::find(core, SLUG).await?.is_some() {
        return Ok(());
    }
    let set: Slug = sample::SET.parse()?;
    let mut spec = StudyPreset::Paper.spec(&set, &core.random.completion_code());
    let settings = &mut spec.settings;
    settings.slug = SLUG.parse()?;
    settings.title = "Describe three pictures".into();
    settings.recruitment = Recruitment::Panel;
    settings.completion_code = None;
    settings.first_images = Some(12);
    settings.items_per_worker = 3;
    let ways = [
        (
            "spoken",
            Manner {
                input: Input::Speech,
                min_seconds: Some(5),
                among: None,
            },
        ),
        (
            "among-lookalikes",
            Manner {
                among: Some(4),
                ..Manner::default()
            },
        ),
        ("typed", Manner::default()),
    ];
    let condition = |(name, manner)| ConditionSpec {
        preset: None,
        instructions: "Describe what the picture shows.".into(),
        manner,
        ..ConditionSpec::from_preset(
            name,
            InstructionPreset::Coco,
            ConditionSpec::USUAL_MIN_WORDS,
        )
    };
    spec.conditions = ways.into_iter().rev().map(condition).collect();
    let actor = Actor::command_line();
    let study = study::create(core, &actor, spec, None).await?;
    study::set_state(core, &actor, &study, StudyState::Open).await
}
