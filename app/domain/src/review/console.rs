//! The review console's messages, and the reviewer's side of them: the few hits that the browser
//! holds, and the verdicts that the server has yet to confirm.

use serde::{Deserialize, Serialize};

use super::label::{Reason, Verdict};
use crate::id::{HitId, LabelId};
use crate::segment::Segment;
use crate::type_name::TypeName;

/// A reviewer holds this many hits, so that the next ones are already loaded.
pub const MAX_HELD_HITS: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Queue {
    /// These are the hits of counted work.
    #[default]
    Counted,
    /// These hits have labels that disagree or are unsure, and wait for a ruling.
    Disputed,
    /// These are the hits of surplus, pending and excluded work.
    Uncounted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Picture {
    /// The image is a stored photo, with this digest.
    Stored(String),
    /// The image is at another host, which learns of whoever loads it.
    Remote(String),
    /// All that is known is this name, if that.
    Missing(String),
}

impl Picture {
    /// Makes the picture for a name that an audited corpus gives, which may be a URL.
    pub fn named(name: String) -> Self {
        if name.starts_with("https://") || name.starts_with("http://") {
            Self::Remote(name)
        } else {
            Self::Missing(name)
        }
    }
}

/// A hit as a reviewer sees it: with no word of its condition or its worker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewHit {
    pub id: HitId,
    pub type_name: TypeName,
    pub caption: Vec<Segment>,
    pub picture: Picture,
    /// These say what the reviewers said. Only an adjudicator is told.
    pub labels: Vec<String>,
    pub version: HitVersion,
}

impl ReviewHit {
    fn text(&self) -> String {
        self.caption
            .iter()
            .map(|segment| segment.text.as_str())
            .collect()
    }

    /// A caption that was sampled for having no keyword is seldom true, and a dispute needs its labels read.
    fn is_plain(&self) -> bool {
        self.labels.is_empty() && !self.version.keywords.is_empty()
    }
}

/// A hit as it stood when it was sent to the console. It comes back with each step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HitVersion {
    /// A verdict is about the keywords that were marked, whatever the lexicon is by then.
    pub keywords: Vec<String>,
    /// Undo withdraws only the labels after this one, so repeating it does no harm. It is 0 if the
    /// hit had none.
    pub last_label: LabelId,
}

/// What the page before this one did, so that the plain form can undo it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LastStep {
    pub hit: HitId,
    pub last_label: Option<LabelId>,
}

impl LastStep {
    /// Returns the parameters to append to the query of the review page.
    pub fn query(self) -> String {
        let undo_to = self.last_label.map(|label| format!("&undo_to={label}"));
        format!("&last={}{}", self.hit, undo_to.unwrap_or_default())
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    True,
    False,
    WrongSense,
    NotInImage,
    Unsure,
    /// Sends the hit to the back of the queue.
    Skip,
    /// Withdraws one's own label, so that the one it replaced stands again.
    Undo,
}

/// A verdict, with its reason if the reviewer gave one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: Option<Reason>,
}

impl Action {
    /// Returns what this action says of the hit, if it gives a label.
    pub fn judgement(self) -> Option<Judgement> {
        let judge = |verdict, reason| Some(Judgement { verdict, reason });
        match self {
            Self::True => judge(Verdict::True, None),
            Self::False => judge(Verdict::False, None),
            Self::WrongSense => judge(Verdict::False, Some(Reason::WrongSense)),
            Self::NotInImage => judge(Verdict::False, Some(Reason::NotInImage)),
            Self::Unsure => judge(Verdict::Unsure, None),
            Self::Skip | Self::Undo => None,
        }
    }
}

/// One action of a reviewer on one hit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub hit: HitId,
    pub action: Action,
    pub note: String,
    /// Without this, the step is about the hit as it is now.
    pub version: Option<HitVersion>,
}

impl Step {
    pub fn as_last(&self) -> LastStep {
        LastStep {
            hit: self.hit,
            last_label: self.version.as_ref().map(|version| version.last_label),
        }
    }
}

/// A request that delivers steps and asks for more hits. Sending one twice gives the same labels as
/// sending it once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    /// This reviewer's page sends it. It is refused if someone else has signed in since.
    pub reviewer: Option<String>,
    pub steps: Vec<Step>,
    /// The reviewer still holds these hits. Any others that they held are given back.
    pub held: Vec<HitId>,
    /// The reviewer asks for this many more hits.
    pub wanted: usize,
}

/// The part of the review queue that one browser tab holds.
#[derive(Clone, Debug, Default)]
pub struct LocalQueue {
    /// The first of these is on screen.
    pub hits: Vec<ReviewHit>,
    pub unsent: Vec<Step>,
    /// Undo takes steps back from the end of this.
    history: Vec<TakenStep>,
}

/// A step, with the hit that it took off the screen.
#[derive(Clone, Debug)]
struct TakenStep {
    hit: ReviewHit,
    step: Step,
    /// One press took both it and the step before it.
    is_with_previous: bool,
}

impl LocalQueue {
    pub fn new(hits: Vec<ReviewHit>) -> Self {
        Self {
            hits,
            ..Self::default()
        }
    }

    /// Applies the action, and returns the note to show next: an empty one for a new hit, and the
    /// old one for a hit that has come back. Returns `None` if there was nothing to apply it to.
    pub fn take_step(&mut self, action: Action, note: String) -> Option<String> {
        if action == Action::Undo {
            return self.undo();
        }
        if self.hits.is_empty() {
            return None;
        }
        let hit = self.hits.remove(0);
        let step = Step {
            hit: hit.id,
            action,
            note,
            version: Some(hit.version.clone()),
        };
        self.unsent.push(step.clone());
        self.history.push(TakenStep {
            hit,
            step,
            is_with_previous: false,
        });
        Some(String::new())
    }

    /// Returns the hit on screen, and those of other types in the same caption that follow it.
    pub fn of_shown_caption(&self) -> &[ReviewHit] {
        let Some(first) = self.hits.first() else {
            return &[];
        };
        let follows = |&(place, hit): &(usize, &ReviewHit)| {
            let is_new_type = self.hits[..place]
                .iter()
                .all(|earlier| earlier.type_name != hit.type_name);
            first.is_plain()
                && hit.is_plain()
                && is_new_type
                && hit.picture == first.picture
                && hit.text() == first.text()
        };
        &self.hits[..=self
            .hits
            .iter()
            .enumerate()
            .skip(1)
            .take_while(follows)
            .count()]
    }

    /// Labels all of [`Self::of_shown_caption`] true, as one step for Undo.
    pub fn take_all_as_true(&mut self, note: &str) {
        for place in 0..self.of_shown_caption().len() {
            self.take_step(Action::True, note.to_owned());
            if let Some(taken) = self.history.last_mut() {
                taken.is_with_previous = place > 0;
            }
        }
    }

    /// Puts the last step's hit back on screen, and returns the note that it had.
    fn undo(&mut self) -> Option<String> {
        let TakenStep {
            hit,
            step,
            is_with_previous,
        } = self.history.pop()?;
        self.hits.retain(|other| other.id != hit.id);
        self.hits.insert(0, hit);
        if step.action != Action::Skip {
            self.unsent.push(Step {
                action: Action::Undo,
                note: String::new(),
                ..step.clone()
            });
        }
        if is_with_previous {
            self.undo()
        } else {
            Some(step.note)
        }
    }

    /// Takes over what a closed page left unsent.
    pub fn recover(&mut self, steps: Vec<Step>) {
        self.unsent.extend(steps);
        self.drop_hits_with_unsent_steps();
    }

    pub fn last_action(&self) -> Option<Action> {
        self.history.last().map(|taken| taken.step.action)
    }

    /// Returns how many hits have been labelled in this tab.
    pub fn labelled(&self) -> usize {
        self.history
            .iter()
            .filter(|taken| taken.step.action != Action::Skip)
            .count()
    }

    /// Returns the next request to send.
    pub fn exchange(&self) -> Exchange {
        Exchange {
            reviewer: None,
            steps: self.unsent.clone(),
            held: self.hits.iter().map(|hit| hit.id).collect(),
            wanted: MAX_HELD_HITS.saturating_sub(self.hits.len()),
        }
    }

    /// Takes the answer to `sent`. The reviewer may have taken more steps meanwhile.
    pub fn receive(&mut self, sent: &Exchange, new_hits: Vec<ReviewHit>) {
        self.unsent.drain(..sent.steps.len());
        for hit in new_hits {
            if self.hits.iter().all(|held| held.id != hit.id) {
                self.hits.push(hit);
            }
        }
        self.drop_hits_with_unsent_steps();
    }

    /// Drops the hits that have been dealt with, though the server does not know it yet.
    fn drop_hits_with_unsent_steps(&mut self) {
        let last_step = |hit: &ReviewHit| self.unsent.iter().rfind(|step| step.hit == hit.id);
        self.hits
            .retain(|hit| last_step(hit).is_none_or(|step| step.action == Action::Undo));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    /// Answers as a server with six hits and one reviewer would.
    fn answer(labels: &mut BTreeMap<HitId, Action>, exchange: &Exchange) -> Vec<ReviewHit> {
        for step in &exchange.steps {
            match step.action {
                Action::Skip => {}
                Action::Undo => drop(labels.remove(&step.hit)),
                verdict => drop(labels.insert(step.hit, verdict)),
            }
        }
        let free = (1..=6)
            .map(HitId)
            .filter(|id| !labels.contains_key(id) && !exchange.held.contains(id));
        let shown_hit = |id| ReviewHit {
            id,
            type_name: TypeName::default(),
            caption: Vec::new(),
            picture: Picture::named(String::new()),
            labels: Vec::new(),
            version: HitVersion {
                keywords: Vec::new(),
                last_label: LabelId(0),
            },
        };
        free.take(exchange.wanted).map(shown_hit).collect()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_server_ends_with_the_verdicts_that_were_not_undone(moves in prop::collection::vec(0..7u8, 0..60)) {
            let mut labels = BTreeMap::new();
            let mut queue = LocalQueue::default();
            let mut in_flight = None;
            for next in moves {
                match (next, in_flight.take()) {
                    (0 | 1, None) => {
                        let sent = queue.exchange();
                        in_flight = Some((answer(&mut labels, &sent), sent));
                    }
                    (0, Some((new_hits, sent))) => queue.receive(&sent, new_hits),
                    (1, Some(_lost)) => {}
                    (_, waiting) => {
                        let actions = [Action::True, Action::False, Action::Skip, Action::Undo];
                        queue.take_step(actions[usize::from(next) % 4], String::new());
                        in_flight = waiting;
                    }
                }
            }
            answer(&mut labels, &queue.exchange());
            let given = queue.history.iter().map(|taken| (taken.step.hit, taken.step.action));
            let mut given: Vec<_> = given.filter(|(_, action)| *action != Action::Skip).collect();
            given.sort_by_key(|(hit, _)| *hit);
            prop_assert_eq!(Vec::from_iter(labels), given);
        }
    }
}
