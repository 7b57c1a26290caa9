//! One item of a submission, as a researcher reads it.

use std::time::Duration;

use leptos::prelude::*;
use tacit_domain::collect::item::ShownItem;
use tacit_domain::collect::submission::WorkersCaption;
use tacit_domain::duration;
use tacit_domain::tasks::check;
use tacit_domain::words::{count_words, plural};

use super::SubmissionPage;
use crate::components::difference::difference;
use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::parts::{self, badge};
use crate::components::recording::recording;
use crate::routes;

impl SubmissionPage {
    /// Renders one photo with its response, its time and its earlier texts.
    pub(super) fn item(&self, item: &ShownItem) -> AnyView {
        let shown = &item.shown;
        let Some(photo) = &shown.photo else {
            return view! { <li class="card muted">"What this item showed has been erased or removed."</li> }.prerender();
        };
        let draft = item.draft();
        let earlier =
            (self.detail.earlier.iter()).filter(|earlier| earlier.position == item.position());
        let quotes: Vec<_> = earlier
            .map(|earlier| view! { <blockquote>{earlier.text.clone()}</blockquote> })
            .collect();
        let earlier = (!quotes.is_empty()).then(|| {
            view! {
                <details>
                    <summary>"Earlier text"</summary>
                    {quotes}
                </details>
            }
        });
        let problem = (draft.problem)
            .map(|problem| badge("warn", self.study.settings.english(problem.phrase())));
        let question = (shown.question.clone()).map(|text| view! { <p dir="auto">{text}</p> });
        let spoken = shown
            .recording
            .as_ref()
            .filter(|spoken| !spoken.takes.is_empty())
            .map(|spoken| {
                recording(
                    &self.study.settings.slug,
                    Some(item.item.id),
                    spoken.spoken_seconds(),
                    spoken.transcript(),
                )
            });
        let among = shown
            .among
            .iter()
            .map(|photo| photo.digest.clone())
            .collect::<Vec<_>>();
        let among = (!among.is_empty()).then(|| parts::photo_strip(&among));
        let caption =
            (self.detail.captions.iter()).find(|caption| caption.position == item.position());
        view! {
            <li class="card">
                <a href=routes::PHOTO
                    .path(&photo.digest)>{parts::photo(photo, &shown.photo_name)}</a>
                <div>
                    {problem} {question} <p class="caption" dir="auto">
                        {shown.form.in_words(draft)}
                    </p> {spoken} {among} {edit(item)} {mark(item)}
                    <p class="hint">{self.details(item)}</p> {earlier} {caption.map(set_aside_form)}
                </div>
            </li>
        }
        .prerender()
    }

    fn details(&self, ShownItem { item, shown }: &ShownItem) -> String {
        let mut details = vec![shown.photo_name.clone()];
        if shown.form.text.is_some() {
            details.push(plural(count_words(&item.stored.draft.text), "word"));
        }
        let millis = self.detail.timeline.millis_at(item.stored.position);
        if millis > 0 {
            let active = duration::whole_seconds(Duration::from_millis(millis.into()));
            details.push(duration::short(active));
        }
        for (characters, how) in [
            (item.inserted.pasted, "pasted"),
            (item.inserted.untyped, "not typed"),
        ] {
            details.extend(
                (characters > 0).then(|| format!("{} {how}", plural(characters, "character"))),
            );
        }
        if item.was_begun_after_leaving {
            details.push("begun after leaving the page".into());
        }
        details.join(" · ")
    }
}

fn edit(item: &ShownItem) -> Option<AnyView> {
    let form = &item.shown.form;
    let given = form
        .given_text
        .as_ref()
        .filter(|_| form.is_edited(item.draft()))?;
    Some(difference(given, &item.draft().text))
}

/// Says whether the choice is right, if one is. A choice beside a report is no answer.
fn mark(item: &ShownItem) -> Option<AnyView> {
    let right = item.shown.right_choice?;
    let chosen = item.place_chosen()?;
    Some(if item.draft().problem.is_some() {
        view! { <p>{badge("plain", "does not count")}</p> }.prerender()
    } else if let Some(is_caught) = check::is_caught(item) {
        let mark = if is_caught {
            badge("good", "caught")
        } else {
            badge("bad", "missed")
        };
        view! { <p>{mark}" This item was planted: the caption is another photo’s."</p> }.prerender()
    } else if chosen == right {
        view! { <p>{badge("good", "right")}</p> }.prerender()
    } else {
        let label = item.shown.form.choices[right].label.clone();
        view! { <p>{badge("bad", "wrong")}" The right answer is: "<bdi>{label}</bdi></p> }
            .prerender()
    })
}

/// Renders the form that sets a caption aside, or that takes it back.
fn set_aside_form(caption: &WorkersCaption) -> AnyView {
    let id = view! { <input type="hidden" name="caption" value=caption.id.to_string() /> };
    if let Some(reason) = &caption.set_aside_reason {
        return view! {
            <form method="post" class="actions">
                {id}
                {badge("bad", "set aside")}
                <span>{reason.clone()}</span>
                <button name="decision" value="take_back">
                    "Take it back"
                </button>
            </form>
        }
        .prerender();
    }
    let reason = Field::new("reason", "Why this caption is set aside")
        .id(format!("set-aside-{}", caption.id))
        .hint("It leaves the results, and you can then have its photo collected again. Pay is not affected.")
        .required();
    view! {
        <details>
            <summary>"Set aside"</summary>
            <form method="post">
                {id} {reason.text()} <button class="bad" name="decision" value="set_aside">
                    "Set this caption aside"
                </button>
            </form>
        </details>
    }
    .prerender()
}
