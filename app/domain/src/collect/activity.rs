//! Active time: the browser's [`Tracker`] cuts it into spans, and the server's [`Timeline`]
//! credits their union.
//!
//! Times are milliseconds since consent. The page is told how much had passed when it was sent, so
//! a wrong clock on the worker's device changes nothing, and a repeated report adds nothing.

use serde::{Deserialize, Serialize};

use crate::words::MAX_DRAFT_CHARS;

/// A real submission has a few hundred spans. Any past this number are dropped, so that forged
/// reports cannot grow a row without end.
const MAX_SPANS: usize = 5_000;

/// A stretch of activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    /// The caption at this position had the focus, if one did.
    pub position: Option<usize>,
}

/// What the browser measured, sent with every save and with the finish.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub spans: Vec<Span>,
    /// This counts the characters pasted into each caption so far, by position.
    pub pasted: Vec<usize>,
    /// The same for the characters that came with no input from a person.
    #[serde(default)]
    pub untyped: Vec<usize>,
    /// The captions at these positions were begun straight after the worker had left the page.
    #[serde(default)]
    pub begun_after_leaving: Vec<usize>,
}

impl Report {
    pub fn inserted_at(&self, position: usize) -> Inserted {
        let at = |counts: &[usize]| {
            counts
                .get(position)
                .map_or(0, |&count| count.min(MAX_DRAFT_CHARS))
        };
        Inserted {
            pasted: at(&self.pasted),
            untyped: at(&self.untyped),
        }
    }
}

/// The numbers of characters that have come into one box in other ways than by writing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inserted {
    pub pasted: usize,
    /// Those that a program put there. Keys, dictation, input methods and assistive tools all come as a person's input.
    pub untyped: usize,
}

impl Inserted {
    /// Joins two counts of the same box, neither of which ever falls.
    pub fn at_least(self, other: Self) -> Self {
        Self {
            pasted: self.pasted.max(other.pasted),
            untyped: self.untyped.max(other.untyped),
        }
    }
}

/// Returns how much of a text so many inserted characters make up. Some may have been deleted again, so it is at most 100.
pub fn percent_of(text: &str, inserted: usize) -> usize {
    (100 * inserted)
        .checked_div(text.chars().count())
        .map_or(0, |percent| percent.min(100))
}

/// Spans without repeats: those of one caption never touch or overlap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Timeline(Vec<Span>);

impl Timeline {
    /// Adds the part of each span that lies before `now`.
    pub fn add(&mut self, spans: &[Span], now: u32) {
        let past = spans.iter().map(|span| Span {
            end: span.end.min(now),
            ..*span
        });
        self.0
            .extend(past.filter(|span| span.start < span.end).take(MAX_SPANS));
        merge(&mut self.0);
        self.0.truncate(MAX_SPANS);
    }

    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    /// Forgets the spans that `sent` holds unchanged.
    pub fn remove(&mut self, sent: &[Span]) {
        self.0.retain(|span| !sent.contains(span));
    }

    /// Returns the length of the spans' union, so that two tabs count once.
    pub fn total_millis(&self) -> u32 {
        let mut spans: Vec<_> = self
            .0
            .iter()
            .map(|span| Span {
                position: None,
                ..*span
            })
            .collect();
        merge(&mut spans);
        spans.iter().map(|span| span.end - span.start).sum()
    }

    /// Returns the time for which the caption at this position had the focus.
    pub fn millis_at(&self, position: usize) -> u32 {
        let focused = self.0.iter().filter(|span| span.position == Some(position));
        focused.map(|span| span.end - span.start).sum()
    }
}

/// Sorts the spans, and joins those of one caption that touch or overlap.
fn merge(spans: &mut Vec<Span>) {
    spans.sort_unstable_by_key(|span| (span.position, span.start));
    spans.dedup_by(|next, kept| {
        let joins = next.position == kept.position && next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
}

/// Turns a page's events into spans. A moment is active if the page is visible and the worker did
/// something within `idle_after` before it.
#[derive(Debug)]
pub struct Tracker {
    idle_after: u32,
    position: Option<usize>,
    /// The time up to here has been recorded in spans.
    recorded_until: u32,
    /// At this time the worker will have been idle for too long.
    active_until: u32,
    spans: Vec<Span>,
}

impl Tracker {
    pub fn new(idle_after: u32) -> Self {
        Self {
            idle_after,
            position: None,
            recorded_until: 0,
            active_until: 0,
            spans: Vec::new(),
        }
    }

    /// Notes that the worker did something on a visible page. Opening the page counts.
    pub fn act(&mut self, now: u32) {
        if now > self.active_until {
            self.record_until(now);
        }
        self.active_until = now.saturating_add(self.idle_after);
    }

    /// Notes that the focus moved to the caption at this position, or to none.
    pub fn focus(&mut self, position: Option<usize>, now: u32) {
        self.record_until(now);
        self.position = position;
    }

    /// Notes that the page was hidden, which ends the activity at once.
    pub fn hide(&mut self, now: u32) {
        self.active_until = self.active_until.min(now);
    }

    /// Returns the active time since the last call.
    pub fn take(&mut self, now: u32) -> Vec<Span> {
        self.record_until(now);
        std::mem::take(&mut self.spans)
    }

    /// Records the active part of the time up to `now` as a span.
    fn record_until(&mut self, now: u32) {
        let end = now.min(self.active_until);
        if self.recorded_until < end {
            self.spans.push(Span {
                start: self.recorded_until,
                end,
                position: self.position,
            });
        }
        self.recorded_until = self.recorded_until.max(now);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    fn timeline(tracker: &mut Tracker, now: u32) -> Timeline {
        let mut timeline = Timeline::default();
        timeline.add(&tracker.take(now), now);
        timeline
    }

    #[test]
    fn idling_counts_only_up_to_the_limit() {
        let mut tracker = Tracker::new(10);
        tracker.act(5);
        tracker.act(8);
        tracker.act(100);
        assert_eq!(timeline(&mut tracker, 104).total_millis(), (18 - 5) + 4);
    }

    #[test]
    fn a_hidden_page_counts_for_nothing() {
        let mut tracker = Tracker::new(1000);
        tracker.act(0);
        tracker.hide(10);
        tracker.act(50);
        assert_eq!(timeline(&mut tracker, 55).total_millis(), 15);
    }

    #[test]
    fn time_goes_to_the_caption_in_focus() {
        let mut tracker = Tracker::new(1000);
        tracker.act(0);
        tracker.focus(Some(0), 10);
        tracker.focus(Some(1), 30);
        let timeline = timeline(&mut tracker, 35);
        assert_eq!((timeline.millis_at(0), timeline.millis_at(1)), (20, 5));
        assert_eq!(timeline.total_millis(), 35);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_credit_is_the_union_of_the_reports_up_to_now(
            reported in prop::collection::vec((0..200u32, 0..200u32, prop::option::of(0..3usize)), 0..12),
            now in 0..200u32,
        ) {
            let spans: Vec<_> =
                reported.into_iter().map(|(start, end, position)| Span { start, end, position }).collect();
            let mut timeline = Timeline::default();
            timeline.add(&spans, now);
            timeline.add(&spans, now);

            let covered = (0..now).filter(|t| spans.iter().any(|s| (s.start..s.end).contains(t)));
            prop_assert_eq!(timeline.total_millis() as usize, covered.count());
        }
    }
}
