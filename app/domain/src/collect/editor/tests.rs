//! Tabs against a server, over a network that delays, repeats and drops their saves.

use proptest::prelude::*;

use super::*;
use crate::seeded;

/// A server with one caption.
#[derive(Default)]
struct Server {
    stored: Stored,
    set_aside: Vec<String>,
}

impl Server {
    fn open(&self, tab: u32) -> Editor {
        Editor::new(
            tab,
            [InitialItem {
                stored: self.stored.clone(),
                inserted: Inserted::default(),
            }],
        )
    }

    fn save(&mut self, request: &SaveRequest) -> SaveResponse {
        for edit in &request.edits {
            match self.stored.decide(edit) {
                Decision::Write => drop(self.stored.write(edit.draft.clone(), Some(edit.stamp))),
                Decision::SetAside => self.set_aside.push(edit.draft.text.clone()),
                Decision::Ignore => {}
            }
        }
        let is_news = !request.edits.is_empty() || request.seen != [self.stored.revision];
        let drafts = is_news.then(|| self.stored.clone()).into_iter().collect();
        SaveResponse {
            withdrawn: 0,
            drafts,
            finished: false,
        }
    }

    fn sync(&mut self, editor: &mut Editor) {
        let request = editor.request();
        editor.receive(&request, self.save(&request));
    }
}

fn text(text: &str) -> Draft {
    Draft {
        text: text.into(),
        ..Draft::default()
    }
}

#[test]
fn a_stale_tab_keeps_its_text_and_lets_the_worker_choose() {
    let mut server = Server::default();
    let mut fresh = server.open(1);
    let mut stale = server.open(2);
    fresh.set_draft(0, &text("a cat"), 1);
    server.sync(&mut fresh);
    stale.set_draft(0, &text("a dog"), 2);
    server.sync(&mut stale);

    assert_eq!(server.stored.draft, text("a cat"));
    assert_eq!(server.set_aside, ["a dog"]);
    assert_eq!(
        (stale.draft(0), stale.rival(0)),
        (&text("a dog"), Some(&text("a cat")))
    );
    assert!(!stale.has_unsent_text());

    stale.keep_this_tab(0, 3);
    server.sync(&mut stale);
    server.sync(&mut fresh);
    assert_eq!(fresh.draft(0), &text("a dog"));
}

#[test]
fn typing_before_recovery_loses_neither_text() {
    let mut server = Server::default();
    let mut closed = server.open(1);
    closed.set_draft(0, &text("typed offline"), 1);
    let mut reopened = server.open(2);
    reopened.set_draft(0, &text("typed early"), 2);
    reopened.recover(closed.unsent());
    server.sync(&mut reopened);

    assert_eq!(reopened.draft(0), &text("typed early"));
    assert_eq!(reopened.rival(0), Some(&text("typed offline")));
}

#[test]
fn a_tab_whose_unsent_text_another_took_over_is_stale_like_any_other() {
    let mut server = Server::default();
    let mut first = server.open(1);
    first.set_draft(0, &text("a cat"), 1);
    let mut second = server.open(2);
    second.recover(first.unsent());
    second.set_draft(0, &text("a cat asleep on a chair"), 2);
    server.sync(&mut second);
    first.set_draft(0, &text("a cat x"), 3);
    server.sync(&mut first);

    assert_eq!(server.stored.draft, text("a cat asleep on a chair"));
    assert_eq!(first.rival(0), Some(&server.stored.draft));
}

#[test]
fn an_overtaken_answer_changes_nothing() {
    let mut server = Server::default();
    let mut editor = server.open(1);
    editor.set_draft(0, &text("a"), 1);
    let request = editor.request();
    let slow_answer = server.save(&request);
    editor.set_draft(0, &text("a cat"), 2);
    server.sync(&mut editor);
    editor.receive(&request, slow_answer);
    assert_eq!(editor.draft(0), &text("a cat"));
}

#[test]
fn pasting_is_remembered_across_a_reload() {
    let server = Server::default();
    let mut closed = server.open(1);
    let mut reopened = server.open(2);
    closed.add_pasted(0, 40);
    reopened.recover(closed.unsent());
    assert_eq!(reopened.report().pasted, [40]);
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
        // There are so few texts that a worker often comes back to an earlier one, as by undo.
        "[ab]?".prop_map(Step::Type),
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
                    last = text(&typed);
                    editor.set_draft(0, &last, now.into());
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

    /// Each keystroke adds a letter, so a text holds all the text that its writer had seen.
    #[test]
    fn no_tab_overwrites_text_that_it_had_not_seen(
        steps in prop::collection::vec((0..2usize, step()), 0..60),
    ) {
        let mut server = Server::default();
        let mut tabs = [server.open(100), server.open(101)];
        let mut in_flight = Vec::new();
        for (now, (which, step)) in (1u32..).zip(steps) {
            let before = server.stored.draft.text.clone();
            match step {
                Step::Type(_) => {
                    let longer = text(&format!("{}{now},", tabs[which].draft(0).text));
                    tabs[which].set_draft(0, &longer, now.into());
                }
                Step::Sync => server.sync(&mut tabs[which]),
                Step::Send => in_flight.push(tabs[which].request()),
                Step::DeliverLate(which) => drop(in_flight.get(which).map(|r| server.save(r))),
                Step::Reload => {
                    let in_local_storage = tabs.each_ref().map(Editor::unsent);
                    tabs[which] = server.open(now);
                    for unsent in in_local_storage {
                        tabs[which].recover(unsent);
                    }
                }
            }
            prop_assert!(server.stored.draft.text.starts_with(&before));
        }
    }
}
