//! A study in which generated workers guess the photos of the sample's captions.

use std::sync::Arc;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tacit_domain::collect::device::Device;
use tacit_domain::collect::item::ShownItem;
use tacit_domain::collect::visitor::{Secrets, Visitor};
use tacit_domain::money::Money;
use tacit_domain::stats::real;
use tacit_domain::study::{Study, StudyPreset, StudyState};
use tacit_domain::tasks::Task;
use tacit_domain::words::count_words;

use crate::collect::arrival::{self, Arrival};
use crate::collect::task::{self, Posted, PostedItem};
use crate::{Actor, Clock, Core, Result, study};

const GUESSERS: u64 = 12;

pub(super) async fn study(core: &Core, actor: &Actor, sample: &Study) -> Result<()> {
    let slug = format!("{}-guess", sample.settings.slug).parse()?;
    let mut spec = StudyPreset::follow_up(
        Task::Guess,
        &sample.settings,
        slug,
        core.random.completion_code(),
    );
    spec.settings.title = "Generated sample guesses, not a real study".into();
    spec.settings.items_per_worker = 20;
    spec.settings.terms.hourly_rate = Money::ZERO;
    let draft = study::create(core, actor, spec, None).await?;
    study::set_state(core, actor, &draft, StudyState::Open).await?;
    let guess = study::get(core, draft.settings.slug.as_str()).await?;
    let earlier = Core {
        clock: Clock::stopped_at(core.clock.now() - Duration::from_hours(1)),
        ..core.clone()
    };
    for number in 1..=GUESSERS {
        let visitor = Visitor::Panel(
            format!("generated-guesser-{number:02}").parse()?,
            Secrets::default(),
        );
        let Arrival::Working(token) =
            arrival::consent(&earlier, &guess, &visitor, None, Device::Computer).await?
        else {
            break;
        };
        let mut rng = StdRng::seed_from_u64(number);
        let items = task::load(&earlier, token)
            .await?
            .items
            .iter()
            .map(|item| answer(item, &mut rng))
            .collect();
        earlier.clock.advance(Duration::from_mins(4));
        task::submit(
            &earlier,
            token,
            &Arc::new(Posted {
                items,
                finish: true,
                ..Posted::default()
            }),
        )
        .await?;
    }
    study::set_state(core, actor, &guess, StudyState::Closed).await
}

/// The longer a caption is, the likelier it is to be guessed right.
fn answer(ShownItem { shown, .. }: &ShownItem, rng: &mut StdRng) -> Option<PostedItem> {
    let words = count_words(shown.question.as_deref()?);
    let right = shown.right_choice?;
    let choices = &shown.form.choices;
    let place = if rng.random_bool((real(words) / 35.0).min(0.9)) {
        right
    } else {
        rng.random_range(0..choices.len())
    };
    Some(PostedItem {
        choice: Some(choices[place].value.clone()),
        ..PostedItem::default()
    })
}
