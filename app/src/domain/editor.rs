//! One tab's side of saving: what it has yet to send, and what to do with the server's answer.

use serde::{Deserialize, Serialize};

use super::activity::{Report, Span, Timeline};
use super::draft::{Draft, Edit, SaveRequest, SaveResponse, Stamp, Stored};

/// Work that the server has not confirmed. The browser keeps it across reloads.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unsent {
    pub edits: Vec<Edit>,
    pub spans: Vec<Span>,
}

/// One caption box.
#[derive(Debug)]
struct Entry {
    draft: Draft,
    /// The revision that `draft` was made from.
    base: u32,
    /// The tab in whose name this box saves: this one, or a closed one whose edit it took over.
    tab: u32,
    /// When `draft` was typed, until the server confirms it.
    typed_at: Option<i64>,
    /// Different text that was saved elsewhere meanwhile.
    rival: Option<Stored>,
    /// The server has `draft`, though only set aside.
    set_aside: bool,
    pasted: usize,
}

#[derive(Debug)]
pub struct Editor {
    entries: Vec<Entry>,
    /// Edits of closed tabs that no box shows. They are still delivered.
    strays: Vec<Edit>,
    spans: Timeline,
    /// The last stamp given out. Stamps only rise, even if the device's clock is set back.
    last_typed_at: i64,
}

impl Editor {
    /// Takes each caption as the page came with it, and the characters pasted into it so far.
    pub fn new(tab: u32, captions: impl IntoIterator<Item = (Stored, usize)>) -> Self {
        let entry = |(stored, pasted): (Stored, usize)| Entry {
            draft: stored.draft.cleaned(),
            base: stored.revision,
            tab,
            typed_at: None,
            rival: None,
            set_aside: false,
            pasted,
        };
        let entries = captions.into_iter().map(entry).collect();
        Self { entries, strays: Vec::new(), spans: Timeline::default(), last_typed_at: 0 }
    }

    pub fn draft(&self, position: usize) -> &Draft {
        &self.entries[position].draft
    }

    pub fn rival(&self, position: usize) -> Option<&Draft> {
        self.entries[position].rival.as_ref().map(|stored| &stored.draft)
    }

    pub fn typed(&mut self, position: usize, draft: &Draft, now: i64) {
        let draft = draft.cleaned();
        if self.entries[position].draft != draft {
            self.entries[position].draft = draft;
            self.touch(position, now);
        }
    }

    pub fn pasted(&mut self, position: usize, characters: usize) {
        self.entries[position].pasted += characters;
    }

    pub fn was_active(&mut self, spans: &[Span]) {
        self.spans.add(spans, u32::MAX);
    }

    /// Takes over what an earlier page left unsent.
    pub fn recover(&mut self, unsent: Unsent) {
        self.was_active(&unsent.spans);
        for edit in unsent.edits {
            self.last_typed_at = self.last_typed_at.max(edit.stamp.typed_at);
            match self.entries.get_mut(edit.position) {
                Some(entry) if entry.draft == edit.draft => {}
                Some(entry) if entry.typed_at.is_none() => {
                    entry.draft = edit.draft;
                    entry.base = edit.base;
                    entry.tab = edit.stamp.tab;
                    entry.typed_at = Some(edit.stamp.typed_at);
                }
                Some(_) => self.strays.push(edit),
                None => {}
            }
        }
    }

    /// Settles a conflict for this tab's text.
    pub fn keep_own(&mut self, position: usize, now: i64) {
        if let Some(rival) = self.entries[position].rival.take() {
            self.entries[position].base = rival.revision;
            self.touch(position, now);
        }
    }

    /// Settles a conflict for the text that was saved elsewhere.
    pub fn take_rival(&mut self, position: usize) {
        if let Some(rival) = self.entries[position].rival.take() {
            self.entries[position].adopt(rival);
        }
    }

    pub fn has_unsent_text(&self) -> bool {
        self.edits_to_send().next().is_some()
    }

    pub fn has_saved_text(&self) -> bool {
        self.entries.iter().any(|entry| entry.base > 0)
    }

    pub fn has_unsent_time(&self) -> bool {
        !self.spans.spans().is_empty()
    }

    pub fn unsent(&self) -> Unsent {
        let own = self.entries.iter().enumerate().filter_map(|(at, entry)| entry.edit(at));
        let edits = own.chain(self.strays.iter().cloned()).collect();
        Unsent { edits, spans: self.spans.spans().to_vec() }
    }

    pub fn report(&self) -> Report {
        let pasted = self.entries.iter().map(|entry| entry.pasted).collect();
        Report { spans: self.spans.spans().to_vec(), pasted }
    }

    pub fn request(&self) -> SaveRequest {
        let seen = |entry: &Entry| entry.rival.as_ref().map_or(entry.base, |rival| rival.revision);
        SaveRequest {
            edits: self.edits_to_send().collect(),
            seen: self.entries.iter().map(seen).collect(),
            report: self.report(),
        }
    }

    /// Takes the answer to `request`. The worker may have typed on since it was sent.
    pub fn receive(&mut self, request: &SaveRequest, response: SaveResponse) {
        self.spans.remove(&request.report.spans);
        self.strays.retain(|stray| !request.edits.contains(stray));
        for stored in response.drafts {
            let Some(entry) = self.entries.get_mut(stored.position) else { continue };
            match entry.edit(stored.position) {
                None => entry.adopt(stored),
                Some(own) if own.draft == stored.draft => entry.adopt(stored),
                Some(own) if entry.follows(&own, &stored, request) => entry.base = stored.revision,
                Some(own) => {
                    entry.set_aside = request.edits.contains(&own);
                    entry.rival = Some(stored);
                }
            }
        }
    }

    fn edits_to_send(&self) -> impl Iterator<Item = Edit> {
        let waiting = self.entries.iter().enumerate().filter(|(_, entry)| !entry.set_aside);
        self.strays.iter().cloned().chain(waiting.filter_map(|(at, entry)| entry.edit(at)))
    }

    fn touch(&mut self, position: usize, now: i64) {
        self.last_typed_at = now.max(self.last_typed_at + 1);
        self.entries[position].typed_at = Some(self.last_typed_at);
        self.entries[position].set_aside = false;
    }
}

impl Entry {
    fn edit(&self, position: usize) -> Option<Edit> {
        let stamp = Stamp { tab: self.tab, typed_at: self.typed_at? };
        Some(Edit { position, draft: self.draft.clone(), base: self.base, stamp })
    }

    /// Whether `stored` is an earlier state of this same box, so that `own` builds on it.
    fn follows(&self, own: &Edit, stored: &Stored, request: &SaveRequest) -> bool {
        let is_earlier =
            |stamp: Stamp| stamp.tab == self.tab && stamp.typed_at < own.stamp.typed_at;
        let was_just_sent = |sent: &Edit| {
            sent.position == own.position && sent.draft == stored.draft && is_earlier(sent.stamp)
        };
        stored.stamp.is_some_and(is_earlier) || request.edits.iter().any(was_just_sent)
    }

    fn adopt(&mut self, stored: Stored) {
        self.draft = stored.draft;
        self.base = stored.revision;
        self.typed_at = None;
        self.rival = None;
        self.set_aside = false;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::domain::draft::Decision;
    use crate::domain::seeded;

    /// A server with one caption.
    #[derive(Default)]
    struct Server {
        stored: Stored,
        set_aside: Vec<String>,
    }

    impl Server {
        fn open(&self, tab: u32) -> Editor {
            Editor::new(tab, [(self.stored.clone(), 0)])
        }

        fn save(&mut self, request: &SaveRequest) -> SaveResponse {
            for edit in &request.edits {
                match self.stored.decide(edit) {
                    Decision::Write => self.stored.write(edit.draft.clone(), Some(edit.stamp)),
                    Decision::SetAside => self.set_aside.push(edit.draft.text.clone()),
                    Decision::Ignore => {}
                }
            }
            let is_news = !request.edits.is_empty() || request.seen != [self.stored.revision];
            let drafts = is_news.then(|| self.stored.clone()).into_iter().collect();
            SaveResponse { drafts, finished: false }
        }

        fn sync(&mut self, editor: &mut Editor) {
            let request = editor.request();
            editor.receive(&request, self.save(&request));
        }
    }

    fn text(text: &str) -> Draft {
        Draft { text: text.into(), problem: None }
    }

    #[test]
    fn a_stale_tab_keeps_its_text_and_lets_the_worker_choose() {
        let mut server = Server::default();
        let (mut fresh, mut stale) = (server.open(1), server.open(2));
        fresh.typed(0, &text("a cat"), 1);
        server.sync(&mut fresh);
        stale.typed(0, &text("a dog"), 2);
        server.sync(&mut stale);

        assert_eq!(server.stored.draft, text("a cat"));
        assert_eq!(server.set_aside, ["a dog"]);
        assert_eq!((stale.draft(0), stale.rival(0)), (&text("a dog"), Some(&text("a cat"))));
        assert!(!stale.has_unsent_text());

        stale.keep_own(0, 3);
        server.sync(&mut stale);
        server.sync(&mut fresh);
        assert_eq!(fresh.draft(0), &text("a dog"));
    }

    #[test]
    fn typing_before_recovery_loses_neither_text() {
        let mut server = Server::default();
        let mut closed = server.open(1);
        closed.typed(0, &text("typed offline"), 1);
        let mut reopened = server.open(2);
        reopened.typed(0, &text("typed early"), 2);
        reopened.recover(closed.unsent());
        server.sync(&mut reopened);

        assert_eq!(reopened.draft(0), &text("typed early"));
        assert_eq!(reopened.rival(0), Some(&text("typed offline")));
    }

    #[derive(Clone, Debug)]
    enum Step {
        Type(String),
        Sync,
        /// The request is held up, or its answer is lost.
        Send,
        DeliverLate(usize),
        Reload,
    }

    fn step() -> impl Strategy<Value = Step> {
        prop_oneof![
            "[a-z]{1,8}".prop_map(Step::Type),
            Just(Step::Sync),
            Just(Step::Send),
            (0..8usize).prop_map(Step::DeliverLate),
            Just(Step::Reload),
        ]
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_last_text_typed_survives_any_network(steps in prop::collection::vec(step(), 0..40)) {
            let mut server = Server::default();
            let mut editor = server.open(0);
            let mut in_flight = Vec::new();
            let mut last = Draft::default();
            for (now, step) in (1u32..).zip(steps) {
                match step {
                    Step::Type(typed) => {
                        last = text(&format!("{typed} {now}"));
                        editor.typed(0, &last, now.into());
                    }
                    Step::Sync => server.sync(&mut editor),
                    Step::Send => in_flight.push(editor.request()),
                    Step::DeliverLate(which) => drop(in_flight.get(which).map(|r| server.save(r))),
                    Step::Reload => {
                        let unsent = editor.unsent();
                        editor = server.open(now);
                        editor.recover(unsent);
                    }
                }
                prop_assert_eq!(editor.draft(0), &last);
            }
            server.sync(&mut editor);
            for request in &in_flight {
                server.save(request);
            }
            prop_assert_eq!(&server.stored.draft, &last);
            prop_assert_eq!(editor.rival(0), None);
        }
    }
}
