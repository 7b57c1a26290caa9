//! The top of the overview: what the researcher should do or know next.

use leptos::prelude::*;
use tacit_domain::collect::invitation::{Attendance, Invitation};
use tacit_domain::recruitment::Recruitment;
use tacit_domain::results::export::Table;
use tacit_domain::review::console::Queue;
use tacit_domain::study::StudyState;
use tacit_domain::study::checklist::Warning;
use tacit_domain::study::next_step::{Counts, NextStep};
use tacit_domain::words::{grouped, plural};

use super::Overview;
use crate::components::html::Prerender;
use crate::components::parts::post_button;
use crate::routes;

/// What the researcher should do or know next, with a link if there is a page for it.
struct Advice {
    text: String,
    link: Option<AnyView>,
}

impl Advice {
    fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            link: None,
        }
    }

    fn with_link(self, href: String, label: &'static str) -> Self {
        let link = view! {
            <a class="button primary" href=href>
                {label}
            </a>
        };
        Self {
            link: Some(link.prerender()),
            ..self
        }
    }
}

impl Overview {
    /// Returns the study's state, in which one that only holds imports counts as closed.
    fn effective_state(&self) -> StudyState {
        if self.is_for_imports() {
            StudyState::Closed
        } else {
            self.study.state
        }
    }

    /// Says why no more workers will come, if none will.
    pub(super) fn ending(&self) -> Option<&'static str> {
        let total = self.progress.total();
        let has_all_captions = total.counted == total.batches
            && self.progress.missing_responses == 0
            && self.progress.awaited_captions == 0;
        match (
            self.effective_state() == StudyState::Closed,
            total.is_full() && !self.progress.expects_more,
        ) {
            (false, false) => None,
            _ if self.study.state == StudyState::Loaded => {
                Some("This study was loaded from a report")
            }
            _ if has_all_captions => Some("Collection is over"),
            (true, _) => Some("The study is closed"),
            (false, true) => Some("Every batch is done"),
        }
    }

    /// Says how many responses the done batches lack, if any.
    fn missing_responses(&self) -> Option<String> {
        let missing = self.progress.missing_responses;
        let cause = if self.study.settings.task.makes_captions() {
            "set aside, or of a reported photo. You can have the photo of one that is set aside collected again"
        } else {
            "of a reported photo"
        };
        (missing > 0).then(|| {
            format!(
                "In the batches that are done, {} of {} {} missing: {cause}. A batch is offered again only if you exclude it.",
                grouped(missing),
                plural(self.progress.total().captions + missing, self.task().response),
                if missing == 1 { "is" } else { "are" }
            )
        })
    }

    /// Offers the photos that the set of a running study has gained, if any.
    fn offer_of_new_photos(&self) -> Option<Advice> {
        let gained = self
            .checklist
            .warnings
            .iter()
            .find_map(|warning| match warning {
                Warning::SetHasGrown(photos) => Some(*photos),
                _ => None,
            });
        let photos = gained.filter(|_| self.effective_state() != StudyState::Closed)?;
        let address = routes::ADD_PHOTOS.path(&self.study.settings.slug);
        Some(Advice {
            text: format!(
                "Every batch is done, and the image set has gained {}.",
                plural(photos, "photo")
            ),
            link: Some(
                post_button(address, ("action", "add"), "", "Add the new photos").prerender(),
            ),
        })
    }

    /// Chooses the one thing that the researcher should do or know next.
    fn advice(&self) -> Advice {
        let slug = &self.study.settings.slug;
        let total = self.progress.total();
        let counts = Counts {
            batches: total.batches,
            done: total.counted,
            pending: total.pending,
            hits: self.hits,
            expects_more: self.progress.expects_more,
            awaited_captions: self.progress.awaited_captions,
        };
        let mut warnings = self.checklist.warnings.iter();
        match NextStep::of(self.effective_state(), counts) {
            NextStep::Open if warnings.any(Warning::prevents_opening) => {
                Advice::new("This draft lacks something that workers need. See below.")
            }
            NextStep::Open => Advice::new(
                "This study is a draft. Try its instructions, check the list below, and open it.",
            ),
            NextStep::Decide(pending) => {
                let pending = plural(pending, "submission");
                let href = format!("{}?show=pending", routes::SUBMISSIONS.path(slug));
                Advice::new(format!(
                    "{pending} with reported photos to accept or exclude."
                ))
                .with_link(href, "Look at them")
            }
            NextStep::Label(hits) => {
                let opening = self.ending().map(|ending| format!("{ending}, with "));
                let opening = opening.unwrap_or_default();
                let hits = plural(hits, "keyword hit");
                Advice::new(format!("{opening}{hits} waiting for a label."))
                    .with_link(routes::REVIEW.path(slug), "Review hits")
            }
            NextStep::Adjudicate(hits) => {
                Advice::new(format!("{} to adjudicate.", plural(hits, "hit")))
                    .with_link(routes::queue(slug, Queue::Disputed), "Adjudicate")
            }
            NextStep::AwaitItems => Advice::new(format!(
                "“{}” is still collecting. Until it has more to check, newcomers are asked to come back later.",
                self.study.settings.source
            )),
            step @ NextStep::AwaitTranscripts(_) => Advice::new(format!("{step}.")),
            NextStep::Resume => Advice::new("Newcomers are turned away. Those at work can finish."),
            NextStep::Collect(batches) => self.advice_while_collecting(batches),
            NextStep::UseTheData => {
                if let Some(advice) = self.offer_of_new_photos() {
                    return advice;
                }
                let ending = self.ending().unwrap_or("Collection is over");
                let results = routes::RESULTS.path(slug);
                if self.study.has_keywords {
                    Advice::new(format!("{ending} and every hit has a label."))
                        .with_link(results, "See the results")
                } else if self.study.settings.task.makes_captions() {
                    Advice::new(format!("{ending}."))
                } else {
                    Advice::new(format!("{ending}.")).with_link(results, "See the results")
                }
            }
        }
    }

    fn advice_while_collecting(&self, batches: usize) -> Advice {
        let settings = &self.study.settings;
        if let Some(text) = self.lack_of_money() {
            return Advice::new(text)
                .with_link(routes::SETTINGS.path(&settings.slug), "Raise the budget");
        }
        let invitations = routes::INVITATIONS.path(&settings.slug);
        if settings.is_by_invitation() && self.invitations.is_empty() {
            return Advice::new("Nobody is invited yet.").with_link(invitations, "Invite people");
        }
        let is_awaited = |one: &&Invitation| {
            matches!(one.attendance(), Attendance::NotBegun | Attendance::Begun)
        };
        let awaited = self.invitations.iter().filter(is_awaited).count();
        if settings.is_by_invitation() && !settings.lets_workers_return() && awaited < batches {
            let text = format!(
                "This takes {}, and only {} of those invited can still finish. Invite more, raise “Batches per person” in the settings, or close the study.",
                plural(batches, "more worker"),
                grouped(awaited)
            );
            return Advice::new(text).with_link(invitations, "Invite people");
        }
        if self.progress.total().assigned() > 0 {
            let unit = if settings.lets_workers_return() {
                "more submission"
            } else {
                "more worker"
            };
            return Advice::new(format!("Waiting for {} to finish.", plural(batches, unit)));
        }
        let next = match settings.recruitment {
            _ if self.reach.link("").is_none() => "See below how to let people in.",
            Recruitment::Prolific => "Paste the link below into your study on Prolific.",
            Recruitment::Invited => "Send each person their link.",
            Recruitment::Panel | Recruitment::Open => "Share the link below.",
        };
        Advice::new(format!("Nobody has arrived yet. {next}"))
    }

    fn download_url(&self) -> String {
        let settings = &self.study.settings;
        let table = if settings.task.makes_captions() {
            Table::Captions
        } else {
            Table::Answers
        };
        routes::EXPORT.path(&settings.slug, table)
    }

    /// Says that the CSV lacks the work of those who finished a batch for which someone else counts.
    fn surplus(&self) -> Option<AnyView> {
        let surplus = self.progress.total().surplus;
        (surplus > 0 && self.ending().is_some()).then(|| {
            let text = format!(
                "The CSV leaves out {}, since someone who began earlier did the same batch. ",
                plural(surplus, "extra submission")
            );
            view! {
                <p>
                    {text}
                    <a href=self.download_url()
                        + "?all=true">"Download all work, counted or not"</a>
                </p>
            }
            .prerender()
        })
    }

    /// Offers what was collected, once no more will come.
    fn download(&self, is_all_there_is_to_do: bool) -> Option<AnyView> {
        let class = if is_all_there_is_to_do {
            "button primary"
        } else {
            "button"
        };
        let is_offered = self.ending().is_some() && self.progress.total().all_captions() > 0;
        is_offered.then(|| {
            view! {
                <a class=class href=self.download_url()>
                    "Download the CSV"
                </a>
            }
            .prerender()
        })
    }

    /// Renders the advice, any places to add on Prolific, and the buttons that change the state.
    pub(super) fn next_step(&self) -> AnyView {
        let advice = self.advice();
        // Labels or a decision may be the next step, and nobody is admitted all the same.
        let is_hidden = self.study.state == StudyState::Open
            && self.ending().is_none()
            && self.lack_of_money().as_ref() != Some(&advice.text);
        let download = self.download(advice.link.is_none());
        let places = self.progress.places_to_add();
        let places = (self.study.settings.uses_prolific()
            && places > 0
            && self.ending().is_none())
        .then(|| {
            let text = format!(
                "Add {} on Prolific, to make {} in all: surplus and excluded work uses them up.",
                plural(places, "place"),
                grouped(self.progress.places()),
            );
            view! { <p>{text}</p> }
        });
        view! {
            <section class="card next-step">
                <div>
                    <p class="lead">{advice.text}</p>
                    {self.missing_responses().map(|text| view! { <p>{text}</p> })}
                    {places}
                    {self.listing_notice().map(|text| view! { <p>{text}</p> })}
                    {self.lack_of_money().filter(|_| is_hidden).map(|text| view! { <p>{text}</p> })}
                    {self.surplus()}
                </div>
                <div class="actions">{advice.link}{download}{self.state_buttons()}</div>
            </section>
        }
        .prerender()
    }

    fn state_buttons(&self) -> Vec<AnyView> {
        if self.is_for_imports() || self.study.is_purged {
            return Vec::new();
        }
        let button = |state: StudyState, class, label| {
            let action = routes::STUDY_STATE.path(&self.study.settings.slug);
            post_button(action, ("state", state.into()), class, label)
        };
        let close = button(StudyState::Closed, "", "Close");
        match self.study.state {
            StudyState::Draft => vec![button(StudyState::Open, "primary", "Open the study")],
            StudyState::Open => vec![button(StudyState::Paused, "", "Pause"), close],
            StudyState::Paused => vec![button(StudyState::Open, "", "Resume"), close],
            StudyState::Closed => vec![button(StudyState::Open, "", "Reopen")],
            StudyState::Loaded => Vec::new(),
        }
    }
}
