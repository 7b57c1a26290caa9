//! The checklist on a study's first page.

use std::time::Duration;

use leptos::prelude::*;
use tacit_domain::duration;
use tacit_domain::participant::SAMPLE_ID;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::stats::permutation::power::ASSUMED_CORRELATION;
use tacit_domain::study::Settings;
use tacit_domain::study::checklist::{Checklist, Warning};
use tacit_domain::tasks::{Description, Task};
use tacit_domain::words::{grouped, plural};

use crate::components::html::Prerender;
use crate::components::parts::{fact, stat};
use crate::pages::staff::NO_VALUE;
use crate::routes;

/// Renders each warning, with a link to the page on which it can be mended.
pub(crate) fn warnings(list: &Checklist, settings: &Settings) -> AnyView {
    let slug = &settings.slug;
    let notice = |warning: &Warning| {
        let link = |href: String, text: &'static str| Some(view! { <a href=href>{text}</a> });
        let fix = match warning {
            Warning::NoItems(Task::Caption) => {
                link(routes::upload_to(&settings.source), "Upload photos")
            }
            Warning::NoItems(_) => link(routes::SETTINGS.path(slug), "Choose another"),
            Warning::NoConditions => link(routes::NEW_CONDITION.path(slug), "Add a condition"),
            Warning::OnProlific(_) => link(routes::PAY.path(slug), "See the pay"),
            Warning::NoCode
            | Warning::LowPay(_)
            | Warning::RoundedEstimate { .. }
            | Warning::NotExcluded(_)
            | Warning::ExcludedIsLoaded(_)
            | Warning::ExcludedHasNoIds(_)
            | Warning::LowBonusCap(_)
            | Warning::PaidWithoutIds
            | Warning::CanFindNothing(_)
            | Warning::NoContact
            | Warning::NoScreenOutCode
            | Warning::NoScreenOutUrl
            | Warning::AbandonedEarly => link(routes::SETTINGS.path(slug), "Change the settings"),
            Warning::StillInEnglish(_) => link(routes::WORDING.path(slug), "Translate them"),
            Warning::EnglishKeywords(_) => link(routes::LEXICON.path(slug), "Change the keywords"),
            Warning::PresetInEnglish(_) | Warning::UncountableWords(_) => {
                link(routes::CONDITIONS.path(slug), "See the conditions")
            }
            Warning::OpenToAnyone
            | Warning::MentionsBonus(_)
            | Warning::NoToken
            | Warning::SetHasGrown
            | Warning::NotHttps => None,
        };
        let class = if warning.prevents_opening() {
            "notice bad"
        } else {
            "notice warn"
        };

        view! { <p class=class>{warning.to_string()}" "{fix}</p> }
    };
    list.warnings.iter().map(notice).collect_view().prerender()
}

/// Renders the study's planned size, the difference that it can detect, and its cost.
pub(crate) fn figures(
    list: &Checklist,
    detectable_points: Option<usize>,
    settings: &Settings,
) -> AnyView {
    let money = |amount| settings.terms.currency.format(amount);
    let Description {
        item,
        responses_heading,
        ..
    } = settings.task.description();
    let compares = settings.task.makes_captions();
    let mut design = format!(
        "{}, {}",
        plural(list.items, item),
        plural(list.conditions, "condition")
    );
    let mut workers = grouped(list.workers);
    if settings.lets_workers_return() {
        design = format!("for {} batches: {design}", grouped(list.batches));
        workers = format!("at least {workers}");
    }
    let difference = detectable_points.map_or(NO_VALUE.into(), |points| plural(points, "point"));
    let detail = match detectable_points {
        Some(_) => "from the baseline, in one type",
        None if list.conditions < 2 => "nothing to compare",
        None if list.design.can_find_anything() => "too few workers to detect any reliably",
        None => "too few workers to detect any",
    };
    let cost = if settings.uses_prolific() {
        format!(
            "{} pay + {} fee, before bonuses",
            money(list.base_pay),
            money(list.fee)
        )
    } else if settings.terms.is_unpaid() {
        "workers are not paid".into()
    } else {
        "before bonuses".into()
    };
    let method = format!(
        "The difference is in percentage points of captions: the smallest that the results’ own test, adjusted for all types and conditions, finds 80% of the time. It is for a rate near 50% and a correlation of {ASSUMED_CORRELATION} between one worker’s captions. More captions per image make it smaller."
    );
    view! {
        <dl class="stats">
            {stat("Workers needed", workers, design)}
            {stat(
                responses_heading,
                grouped(list.responses),
                format!("{} for each {item} and condition", settings.responses_per_item),
            )} {compares.then(|| stat("Detectable difference", difference, detail))}
            {stat("Cost", money(list.base_pay + list.fee), cost)}
        </dl>
        {compares.then(|| view! { <p class="hint">{method}</p> })}
    }
    .prerender()
}

/// Renders the values that the researcher must enter on Prolific.
pub(crate) fn for_prolific(places: usize, settings: &Settings, url: &str) -> AnyView {
    let terms = settings.terms;
    let code = settings
        .completion_code
        .as_ref()
        .map_or(NO_VALUE.into(), ToString::to_string);
    let screen_out_code = settings
        .screen_out_code
        .as_ref()
        .map(|code| fact("Screen-out code", view! { <code>{code.to_string()}</code> }));
    view! {
        <p>"Paste this as the study’s URL, and choose to record ids by URL parameters."</p>
        <p>
            <code class="copy">{url.to_owned()}</code>
        </p>
        <dl class="facts narrow-column">
            {fact("Places", grouped(places))}
            {fact(
                "Estimated time",
                duration::in_words(Duration::from_mins(terms.listed_minutes())),
            )} {fact("Reward", terms.currency.format(terms.base()))}
            {fact("Completion code", view! { <code>{code}</code> })} {screen_out_code}
            {settings
                .lets_workers_return()
                .then(|| fact(
                    "Submissions per participant",
                    grouped(settings.submissions_per_participant),
                ))}
        </dl>
    }
    .prerender()
}

/// Renders the link of a study that recruits through a panel, or from anyone.
pub(crate) fn link_to_share(settings: &Settings, url: &str) -> AnyView {
    let advice = match settings.recruitment {
        Recruitment::Panel => {
            format!("Put each person’s id in place of {SAMPLE_ID}, or have the panel do so.")
        }
        _ => "Anyone who has this link can take part.".into(),
    };
    let code = settings
        .completion_code
        .as_ref()
        .map(|code| fact("Completion code", view! { <code>{code.to_string()}</code> }));
    let return_url = settings
        .return_url
        .as_ref()
        .map(|url| fact("Finishers go to", view! { <code>{url.to_string()}</code> }));
    view! {
        <p>{advice}</p>
        <p>
            <code class="copy">{url.to_owned()}</code>
        </p>
        {(code.is_some() || return_url.is_some())
            .then(|| view! { <dl class="facts">{code}{return_url}</dl> })}
    }
    .prerender()
}
