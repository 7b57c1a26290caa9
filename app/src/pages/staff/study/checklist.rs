//! The checklist on a study's first page.

use leptos::prelude::*;
use tacit_domain::stats::permutation::power::ASSUMED_CORRELATION;
use tacit_domain::study::Settings;
use tacit_domain::study::checklist::{Checklist, Warning};
use tacit_domain::tasks::{Description, Task};
use tacit_domain::words::{grouped, plural};

use crate::components::html::Prerender;
use crate::components::parts::{post_button, stat};
use crate::pages::staff::NO_VALUE;
use crate::routes;

/// Renders each warning, with a link to the page on which it can be mended.
pub(crate) fn warnings(
    list: &Checklist,
    settings: &Settings,
    is_shown: impl Fn(&Warning) -> bool,
) -> AnyView {
    let slug = &settings.slug;
    let notice = |warning: &Warning| {
        let link = |href: String, text: &'static str| Some(view! { <a href=href>{text}</a> });
        let fix = match warning {
            Warning::NoItems(Task::Caption) => {
                link(routes::upload_to(&settings.source), "Upload photos")
            }
            Warning::SetHasGrown(_) => {
                let button = post_button(
                    routes::ADD_PHOTOS.path(slug),
                    ("action", "add"),
                    "",
                    "Add them to the study",
                );
                return view! { <div class="notice warn">{warning.to_string()}" "{button}</div> }
                    .prerender();
            }
            Warning::NoItems(Task::Check | Task::Guess) => {
                link(routes::STUDY.path(&settings.source), "See that study")
            }
            Warning::NoItems(_) => link(routes::SETTINGS.path(slug), "Choose another"),
            Warning::TooFewInvited { .. } => link(routes::INVITATIONS.path(slug), "Invite people"),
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
            | Warning::BudgetTooLow { .. }
            | Warning::NoTranscriber
            | Warning::NothingPlanted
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
            | Warning::Lacks(_)
            | Warning::Untranscribed(_)
            | Warning::MicrophoneNeedsHttps
            | Warning::NoToken
            | Warning::WritersUnknown(_)
            | Warning::NotHttps => None,
        };
        let class = if warning.prevents_opening() {
            "notice bad"
        } else {
            "notice warn"
        };

        view! { <p class=class>{warning.to_string()}" "{fix}</p> }.prerender()
    };
    list.warnings
        .iter()
        .filter(|warning| is_shown(warning))
        .map(notice)
        .collect_view()
        .prerender()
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
    let compares = settings.task.makes_captions() && list.design.types > 0;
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
    } else {
        "before bonuses".into()
    };
    let ceiling = match settings.budget {
        Some(budget) if budget < list.highest_total => {
            format!("but the budget stops it at {}", money(budget))
        }
        _ => "if everyone earns the bonus cap".into(),
    };
    let totals = "The totals are for one worker in each batch; extra and excluded work is paid too, and only a budget limits that. The likely one takes half of the workers to be slower than the estimate, and one in six by two thirds or more.";
    let family = if settings.plan.is_empty() {
        "all types and conditions"
    } else {
        "the plan’s primary comparisons"
    };
    let method = format!(
        "The difference is in percentage points of captions: the smallest that the results’ own test, adjusted for {family}, finds 80% of the time. It is for a rate near 50% and a correlation of {ASSUMED_CORRELATION} between one worker’s captions. More captions per image make it smaller."
    );
    view! {
        <dl class="stats">
            {stat("Workers needed", workers, design)}
            {stat(
                responses_heading,
                grouped(list.responses),
                format!("{} for each {item} and condition", settings.responses_per_item),
            )} {compares.then(|| stat("Detectable difference", difference, detail))}
            {settings
                .pays()
                .then(|| [
                    stat("Base cost", money(list.base_pay + list.fee), cost),
                    stat(
                        "Likely total",
                        money(list.likely_total),
                        "with bonuses for slower workers",
                    ),
                    stat("Highest total", money(list.highest_total), ceiling),
                ])}
        </dl>
        {compares
            .then(|| {
                view! {
                    <p class="hint">
                        {method}" "<a href=routes::PLAN.path(&settings.slug)>"Plan and power"</a>
                    </p>
                }
            })}
        {settings.pays().then(|| view! { <p class="hint">{totals}</p> })}
    }
    .prerender()
}
