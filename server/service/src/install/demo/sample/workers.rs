//! Takes generated workers through the study by the steps that real ones take, on a clock of their own.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use tacit_domain::collect::activity::{Report, Span};
use tacit_domain::collect::device::Device;
use tacit_domain::collect::visitor::{Secrets, Visitor};
use tacit_domain::study::Study;
use tacit_domain::words::count_words;
use uuid::Uuid;

use super::captions::{Scenes, Truth};
use crate::collect::arrival::{self, Arrival};
use crate::collect::decisions::{self, Decision};
use crate::collect::task::{self, Posted, PostedItem};
use crate::{Actor, Clock, Core, Result};

const LEAVES_EARLY: usize = 3;
const REPEATS_ONE_CAPTION: usize = 7;
const COMMENTS: usize = 12;
const MILLIS_PER_WORD: u32 = 1_800;
const IDLE_TIME: Duration = Duration::from_secs(10);

#[derive(PartialEq, Eq, Hash)]
pub(super) struct CaptionKey {
    pub condition: String,
    pub image: String,
}

pub(super) type Truths = HashMap<CaptionKey, [Option<Truth>; 4]>;

pub(super) struct Crowd<'a> {
    /// Its clock starts a day ago, and moves only while a worker writes.
    core: Core,
    study: &'a Study,
    scenes: &'a Scenes,
    conditions: &'a [String],
    arrived: usize,
    pub truths: Truths,
}

impl<'a> Crowd<'a> {
    pub fn new(
        core: &Core,
        study: &'a Study,
        scenes: &'a Scenes,
        conditions: &'a [String],
    ) -> Self {
        let clock = Clock::stopped_at(core.clock.now() - Duration::from_hours(24));
        Self {
            core: Core {
                clock,
                ..core.clone()
            },
            study,
            scenes,
            conditions,
            arrived: 0,
            truths: Truths::new(),
        }
    }

    /// Lets workers in one after another, until this many have come or the study is full.
    pub async fn work_until(&mut self, workers: usize) -> Result<()> {
        while self.arrived < workers {
            self.arrived += 1;
            let id = format!("generated-{:02}", self.arrived).parse()?;
            let visitor = Visitor::Panel(id, Secrets::default());
            match arrival::consent(&self.core, self.study, &visitor, None, Device::Computer).await?
            {
                Arrival::Working(_) if self.arrived == LEAVES_EARLY => {}
                Arrival::Working(token) => self.work(token).await?,
                Arrival::Offered(_)
                | Arrival::AskWho
                | Arrival::CheckMicrophone(_)
                | Arrival::Refused(_) => break,
            }
        }
        Ok(())
    }

    async fn work(&mut self, token: Uuid) -> Result<()> {
        let task = task::load(&self.core, token).await?;
        let condition = &task.condition.spec.name;
        let images = task
            .items
            .iter()
            .map(|item| item.shown.photo_name.as_str())
            .collect_vec();
        let place = self
            .conditions
            .iter()
            .position(|name| name == condition)
            .unwrap_or(0);
        let mut texts = Vec::new();
        for (image, generated) in images.iter().zip(self.scenes.captions(place, &images)) {
            self.truths.insert(
                CaptionKey {
                    condition: condition.clone(),
                    image: (*image).into(),
                },
                generated.truths,
            );
            texts.push(generated.text);
        }
        if self.arrived == REPEATS_ONE_CAPTION {
            texts.fill("This is a nice picture of some things outside.".into());
        }

        let report = activity(&texts);
        self.core.clock.advance(Duration::from_millis(
            report.spans.last().map_or(0, |span| span.end).into(),
        ));
        self.core.clock.advance(IDLE_TIME);
        let posted = |text| PostedItem {
            text: Some(text),
            ..PostedItem::default()
        };
        let items = texts.into_iter().map(posted).map(Some).collect();
        task::submit(
            &self.core,
            token,
            &Arc::new(Posted {
                items,
                report: Some(report),
                finish: true,
                ..Posted::default()
            }),
        )
        .await?;
        match self.arrived {
            COMMENTS => {
                task::comment(
                    &self.core,
                    token,
                    "This comment is generated. A real worker may leave one here.",
                )
                .await
            }
            REPEATS_ONE_CAPTION => {
                let decision = Decision::Exclude("The same caption for every photo");
                decisions::decide_for_many(
                    &self.core,
                    &Actor::command_line(),
                    self.study,
                    &[task.submission.id],
                    decision,
                )
                .await
                .map(drop)
            }
            _ => Ok(()),
        }
    }
}

/// Makes up what a browser would have measured while these captions were typed.
fn activity(texts: &[String]) -> Report {
    let mut report = Report::default();
    let mut start = 0;
    for (position, text) in texts.iter().enumerate() {
        let end = start + MILLIS_PER_WORD * u32::try_from(count_words(text)).unwrap_or(0);
        report.spans.push(Span {
            start,
            end,
            position: Some(position),
        });
        start = end;
    }
    report
}
