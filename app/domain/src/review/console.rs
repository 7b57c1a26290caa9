//! The review console's messages, and the reviewer's side of them: a few hits in hand, and the
//! verdicts that the server has yet to confirm.

use serde::{Deserialize, Serialize};

use super::label::{Reason, Verdict};
use crate::id::{HitId, LabelId};
use crate::segment::Segment;

/// How many hits a reviewer holds, so that the next ones are already loaded.
pub const HAND: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Queue {
    #[default]
    Counted,
    /// Disagreements and unsures, for a ruling.
    Disputed,
    /// The hits of surplus, pending and excluded work.
    Uncounted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Picture {
    /// At this address of ours.
    Stored(String),
    /// At another host, which learns of whoever loads it.
    Remote(String),
    /// All that is known is this name, if that.
    Missing(String),
}

impl Picture {
    /// As an audited corpus names it.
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
pub struct Card {
    pub id: HitId,
    pub type_name: String,
    pub caption: Vec<Segment>,
    pub picture: Picture,
    /// What the reviewers said. Only an adjudicator is told.
    pub labels: Vec<String>,
    pub version: CardVersion,
}

/// A hit as it stood when its card was dealt. It comes back with each step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CardVersion {
    /// A verdict is about the keywords that the card marked, whatever the lexicon is by then.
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
    /// Continues the query of the review page.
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

impl Action {
    pub fn verdict(self) -> Option<(Verdict, Option<Reason>)> {
        match self {
            Self::True => Some((Verdict::True, None)),
            Self::False => Some((Verdict::False, None)),
            Self::WrongSense => Some((Verdict::False, Some(Reason::WrongSense))),
            Self::NotInImage => Some((Verdict::False, Some(Reason::NotInImage))),
            Self::Unsure => Some((Verdict::Unsure, None)),
            Self::Skip | Self::Undo => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub hit: HitId,
    pub action: Action,
    pub note: String,
    /// Without it, the step is about the hit as it is now.
    pub version: Option<CardVersion>,
}

impl Step {
    pub fn as_last(&self) -> LastStep {
        LastStep {
            hit: self.hit,
            last_label: self.version.as_ref().map(|version| version.last_label),
        }
    }
}

/// Sending one twice gives the same labels as sending it once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    /// Whose page sends it. It is refused if someone else has signed in since.
    pub reviewer: Option<String>,
    pub steps: Vec<Step>,
    /// The hits still in hand. Any others that the reviewer held are given back.
    pub held: Vec<HitId>,
    /// How many more to deal.
    pub wanted: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Hand {
    /// The first is on screen.
    pub cards: Vec<Card>,
    pub unsent: Vec<Step>,
    /// The cards that have left the hand, and how.
    played: Vec<(Card, Step)>,
}

impl Hand {
    pub fn new(cards: Vec<Card>) -> Self {
        Self {
            cards,
            ..Self::default()
        }
    }

    /// Returns the note to show: none for a new card, and the old one for a card that has come back.
    pub fn play(&mut self, action: Action, note: String) -> Option<String> {
        if action == Action::Undo {
            let (card, step) = self.played.pop()?;
            self.cards.retain(|other| other.id != card.id);
            self.cards.insert(0, card);
            if step.action != Action::Skip {
                self.unsent.push(Step {
                    action,
                    note: String::new(),
                    ..step.clone()
                });
            }
            return Some(step.note);
        }
        let card = self.cards.first()?;
        let step = Step {
            hit: card.id,
            action,
            note,
            version: Some(card.version.clone()),
        };
        self.played.push((self.cards.remove(0), step.clone()));
        self.unsent.push(step);
        Some(String::new())
    }

    /// Takes over what a closed page left unsent.
    pub fn recover(&mut self, steps: Vec<Step>) {
        self.unsent.extend(steps);
        self.deal(Vec::new());
    }

    pub fn last(&self) -> Option<Action> {
        self.played.last().map(|(_, step)| step.action)
    }

    pub fn labelled(&self) -> usize {
        self.played
            .iter()
            .filter(|(_, step)| step.action != Action::Skip)
            .count()
    }

    pub fn exchange(&self) -> Exchange {
        Exchange {
            reviewer: None,
            steps: self.unsent.clone(),
            held: self.cards.iter().map(|card| card.id).collect(),
            wanted: HAND.saturating_sub(self.cards.len()),
        }
    }

    /// Takes the answer to `sent`. The reviewer may have played on meanwhile.
    pub fn receive(&mut self, sent: &Exchange, dealt: Vec<Card>) {
        self.unsent.drain(..sent.steps.len());
        self.deal(dealt);
    }

    fn deal(&mut self, dealt: Vec<Card>) {
        for card in dealt {
            if self.cards.iter().all(|held| held.id != card.id) {
                self.cards.push(card);
            }
        }
        let last_step = |card: &Card| self.unsent.iter().rfind(|step| step.hit == card.id);
        self.cards
            .retain(|card| last_step(card).is_none_or(|step| step.action == Action::Undo));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    /// A server with six hits and one reviewer.
    fn answer(labels: &mut BTreeMap<HitId, Action>, exchange: &Exchange) -> Vec<Card> {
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
        let card = |id| Card {
            id,
            type_name: String::new(),
            caption: Vec::new(),
            picture: Picture::named(String::new()),
            labels: Vec::new(),
            version: CardVersion {
                keywords: Vec::new(),
                last_label: LabelId(0),
            },
        };
        free.take(exchange.wanted).map(card).collect()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_server_ends_with_the_verdicts_that_were_not_undone(moves in prop::collection::vec(0..7u8, 0..60)) {
            let (mut labels, mut hand, mut in_flight) = (BTreeMap::new(), Hand::default(), None);
            for next in moves {
                match (next, in_flight.take()) {
                    (0 | 1, None) => {
                        let sent = hand.exchange();
                        in_flight = Some((answer(&mut labels, &sent), sent));
                    }
                    (0, Some((dealt, sent))) => hand.receive(&sent, dealt),
                    (1, Some(_lost)) => {}
                    (_, waiting) => {
                        let actions = [Action::True, Action::False, Action::Skip, Action::Undo];
                        hand.play(actions[usize::from(next) % 4], String::new());
                        in_flight = waiting;
                    }
                }
            }
            answer(&mut labels, &hand.exchange());
            let given = hand.played.iter().map(|(_, step)| (step.hit, step.action));
            let mut given: Vec<_> = given.filter(|(_, action)| *action != Action::Skip).collect();
            given.sort_by_key(|(hit, _)| *hit);
            prop_assert_eq!(Vec::from_iter(labels), given);
        }
    }
}
