//! One caption as staff read it, with the forms that check it, set it aside and rule on its hits.

use leptos::prelude::*;
use tacit_domain::accounts::User;
use tacit_domain::checks::check::{Check, CheckOutcome, Checker};
use tacit_domain::checks::console::CheckedText;
use tacit_domain::id::ItemId;
use tacit_domain::results::caption::{Caption, Hit, UNLABELLED};
use tacit_domain::review::console::{Action, Queue};
use tacit_domain::review::label::{Label, Verdict};
use tacit_domain::review::reviewer::comparable;
use tacit_domain::study::Study;
use tacit_domain::study::lexicon::Finder;
use tacit_domain::words::plural;

use crate::components::difference::difference;
use crate::components::fields::{Field, hidden_fields};
use crate::components::html::Prerender;
use crate::components::marked::marked;
use crate::components::parts::{badge, moment};
use crate::components::recording::recording;
use crate::pages::staff::checks::form::{CheckForm, outcome_badge};
use crate::routes;

/// `typed` is what its box held when a check of it was refused.
pub(super) fn view(
    study: &Study,
    user: &User,
    finder: &Finder,
    caption: &Caption,
    typed: Option<&str>,
) -> AnyView {
    let spoken = caption.spoken.clone().map(|spoken| {
        let item = caption.has_recording.then_some(ItemId(caption.id.0));
        recording(
            &study.settings.slug,
            item,
            spoken.seconds,
            spoken.transcript,
        )
    });
    let hits = caption
        .hits
        .iter()
        .map(|hit| hit_view(study, user, caption, hit));
    view! {
        <article
            id=format!("caption-{}", caption.id)
            class=caption.is_set_aside.then_some("is-set-aside")
        >
            <p
                class="caption"
                dir="auto"
                translate="no"
                inner_html=marked(&finder.mark(&caption.text, None))
            ></p>
            <p class="hint">
                {format!("#{} · {} · ", caption.id, plural(caption.words, "word"))}
                {author(study, caption)}
            </p>
            {spoken}
            {hits.collect_view()}
            {checks(study, user, caption, typed)}
            {setting_aside(caption)}
        </article>
    }
    .prerender()
}

/// Renders what its checks come to, with the form that adds one folded away.
fn checks(study: &Study, user: &User, caption: &Caption, typed: Option<&str>) -> AnyView {
    let text = CheckedText {
        caption: caption.id,
        written: caption.text.clone(),
        checks: caption.checks.clone(),
    };
    let form = CheckForm {
        text: &text,
        typed,
        has_keys: false,
    };
    let outcome = text.conclusion().map(|conclusion| conclusion.outcome);
    let edit = text
        .final_edit()
        .map(|edit| difference(&text.written, text.text_of(Some(edit))));
    let by_model = (caption.model_check.as_ref()).map(|(model, verdict)| view! { <p class="hint">{format!("The model {model} called it {verdict}.")}</p> });
    let is_theirs =
        |check: &&Check| check.counts && check.checker == Checker::Staff(user.name.to_string());
    let take_back = (text.checks.iter().rfind(is_theirs)).map(|check| {
        view! {
            <button class="quiet" name="undo_check" value=check.id.to_string()>
                "Undo my check"
            </button>
        }
    });
    let is_lost = caption.is_set_aside || outcome == Some(CheckOutcome::Wrong);
    let again = match (
        caption.is_collected_again,
        is_lost && caption.model.is_none() && study.state.has_opened(),
    ) {
        (true, _) => Some(
            view! { <p class="hint">"Its photo has been offered to workers again."</p> }
                .prerender(),
        ),
        (false, true) => Some(
            view! {
                <form method="post" action=routes::COLLECT_AGAIN.path(&study.settings.slug)>
                    <input type="hidden" name="photo" value=caption.image_id.to_string() />
                    <button name="caption" value=caption.id.to_string()>
                        "Collect the photo again"
                    </button>
                </form>
            }
            .prerender(),
        ),
        (false, false) => None,
    };
    view! {
        {edit}
        <details open=typed.is_some()>
            <summary>"Check "{outcome.map(outcome_badge)}</summary>
            <form method="post" class="check-form">
                {by_model}
                {form.history()}
                {form.controls()}
                {take_back}
            </form>
        </details>
        {again}
    }
    .prerender()
}

fn author(study: &Study, caption: &Caption) -> AnyView {
    match (caption.submission, &caption.model) {
        (Some(id), _) => {
            let href = routes::SUBMISSION.path(&study.settings.slug, id);
            view! { <a href=href>{caption.author.pseudonym()}</a> }.prerender()
        }
        (None, Some(model)) => {
            let mark = if caption.breaks_length_rule {
                ", outside the length rule"
            } else {
                ""
            };
            format!("by the model {model}{mark}").prerender()
        }
        (None, None) => format!(
            "imported {}",
            caption.author.pseudonym().unwrap_or_default()
        )
        .prerender(),
    }
}

/// Renders a hit's verdict with the buttons that rule on it, and its labels folded away.
fn hit_view(study: &Study, user: &User, caption: &Caption, hit: &Hit) -> AnyView {
    let tone = match hit.verdict {
        Some(Verdict::True) => "good",
        Some(Verdict::False) => "bad",
        Some(Verdict::Unsure) => "warn",
        None => "plain",
    };
    let verdict = hit.verdict.map_or(UNLABELLED, Into::into);
    let history = hit.history.iter().map(|past| {
        let text = format!(
            " · {}{}",
            past.label,
            if past.holds { "" } else { " (no longer holds)" }
        );
        view! { <p class="hint">{moment(past.made_at)}{text}</p> }
    });
    let ruling_url = format!(
        "{}&hit={}",
        routes::queue(&study.settings.slug, Queue::Disputed),
        hit.id
    );
    let button = |action: Action, text: &'static str| {
        let label = format!("{text}: {} in caption {}", hit.type_name, caption.id);
        let value: &str = action.into();
        view! {
            <button name="verdict" value=value aria-label=label>
                {text}
            </button>
        }
    };
    let is_theirs = |label: &Label| {
        label.is_ruling && comparable(&label.reviewer) == comparable(user.name.as_str())
    };
    let own_ruling = hit
        .history
        .iter()
        .rfind(|past| past.holds && is_theirs(&past.label));
    let fields = [
        ("caption", caption.id.to_string()),
        ("hit", hit.id.to_string()),
        ("keywords", hit.version.keywords.join(",")),
        ("last_label", hit.version.last_label.to_string()),
    ];
    let fields = fields
        .into_iter()
        .chain(own_ruling.map(|past| ("own_ruling", past.id.to_string())));
    view! {
        <div class="hit">
            <details>
                <summary>{badge(tone, format!("{}: {verdict}", hit.type_name))}</summary>
                {history.collect_view()}
                <p class="hint">
                    <a href=ruling_url>"Rule on this hit with a reason or a note"</a>
                </p>
            </details>
            <form method="post">
                {hidden_fields(fields.map(|(name, value)| (name.into(), value)).collect())}
                {button(Action::True, "True")} {button(Action::False, "False")}
                {own_ruling.map(|_| button(Action::Undo, "Undo"))}
            </form>
        </div>
    }
    .prerender()
}

/// Only a worker's caption can be set aside. Any other is removed by importing a corrected file.
fn setting_aside(caption: &Caption) -> Option<AnyView> {
    let names = [
        ("caption", caption.id.to_string()),
        ("submission", caption.submission?.to_string()),
    ];
    let fields = hidden_fields(names.map(|(name, value)| (name.into(), value)).into());
    if caption.is_set_aside {
        let form = view! {
            <form method="post" class="actions">
                {fields}
                {badge("warn", "set aside")}
                <button class="quiet" name="action" value="take_back">
                    "Take it back"
                </button>
            </form>
        };
        return Some(form.prerender());
    }
    let reason = Field::new("reason", "Reason").id(format!("reason-{}", caption.id));
    let form = view! {
        <details>
            <summary>"Set aside"</summary>
            <form method="post">
                {fields}
                {reason
                    .hint("It leaves the results and the exports. Pay is not affected.")
                    .required()
                    .text()} <button name="action" value="set_aside">
                    "Set it aside"
                </button>
            </form>
        </details>
    };
    Some(form.prerender())
}
