//! The links that workers follow, and what to do while nobody else could open one.

use std::time::Duration;

use leptos::prelude::*;
use tacit_domain::duration;
use tacit_domain::participant::SAMPLE_ID;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::Settings;
use tacit_domain::words::grouped;

use crate::components::html::Prerender;
use crate::components::parts::{copyable, fact};
use crate::components::qr_code::qr_code;
use crate::pages::staff::NO_VALUE;
use crate::routes;

/// Who can reach this server, and at which address.
#[derive(Clone, Debug)]
pub enum Reach {
    /// The address is the one that it would have on its network, if it is on one.
    ThisComputer {
        port: u16,
        on_network: Option<String>,
    },
    SameNetwork(String),
    Anywhere(String),
}

impl Reach {
    /// Returns the link to share for this path, unless nobody else could open it.
    pub fn link(&self, path: &str) -> Option<String> {
        match self {
            Self::ThisComputer { .. } => None,
            Self::SameNetwork(origin) | Self::Anywhere(origin) => Some(format!("{origin}{path}")),
        }
    }

    /// Says who cannot open the links, and how to let them.
    pub(crate) fn advice(&self) -> Option<AnyView> {
        let view = match self {
            Self::Anywhere(_) => return None,
            Self::SameNetwork(_) => view! {
                <p class="hint">
                    "This address works only on the network that this computer is on. For people elsewhere, start Tacit with "
                    <code>"--domain"</code>"."
                </p>
            }
            .prerender(),
            Self::ThisComputer { port, on_network } => {
                let then = on_network.as_ref().map(|origin| format!(" It will then be at {origin}."));
                view! {
                    <div class="notice warn reach">
                        <p>
                            <strong>
                                "Only this computer can reach Tacit, so there is no link to share yet."
                            </strong>
                            " For people on the same network, stop it and start it again with this option."
                            {then}
                        </p>
                        {copyable("the option", format!("--listen 0.0.0.0:{port}"))}
                        <p>
                            "For people anywhere, run it on a server with "
                            <code>"tacit serve --domain HOST"</code>"."
                        </p>
                    </div>
                }
                .prerender()
            }
        };
        Some(view)
    }
}

fn study_link(settings: &Settings, reach: &Reach) -> Option<String> {
    reach.link(&(routes::ARRIVE.path(&settings.slug) + &settings.link_query()))
}

fn code_fact(label: &'static str, code: Option<impl ToString>) -> Option<AnyView> {
    Some(fact(
        label,
        copyable(&format!("the {}", label.to_lowercase()), code?),
    ))
}

/// Renders the values that the researcher must enter on Prolific.
pub(crate) fn for_prolific(places: usize, settings: &Settings, reach: &Reach) -> AnyView {
    let terms = settings.terms;
    let link = study_link(settings, reach).map(|link| {
        view! {
            <p>"Paste this as the study’s URL, and choose to record ids by URL parameters."</p>
            {copyable("the link", link)}
        }
    });
    let code = code_fact("Completion code", settings.completion_code.as_ref());
    let returning = settings.lets_workers_return().then(|| {
        fact(
            "Submissions per participant",
            grouped(settings.submissions_per_participant),
        )
    });
    view! {
        {link}
        {reach.advice()}
        <dl class="facts narrow-column">
            {fact("Places", grouped(places))}
            {fact(
                "Estimated time",
                duration::in_words(Duration::from_mins(terms.listed_minutes())),
            )} {fact("Reward", terms.currency.format(terms.base()))}
            {code.unwrap_or_else(|| fact("Completion code", NO_VALUE))}
            {code_fact("No-consent code", settings.no_consent_code.as_ref())}
            {code_fact("Screen-out code", settings.screen_out_code.as_ref())} {returning}
        </dl>
    }
    .prerender()
}

/// Renders the link of a study that recruits through a panel, or from anyone.
pub(crate) fn to_share(settings: &Settings, reach: &Reach) -> AnyView {
    let is_open = settings.recruitment == Recruitment::Open;
    let link = study_link(settings, reach);
    let shared = link.as_ref().map(|link| {
        let advice = if is_open {
            "Anyone who has this link can take part.".into()
        } else {
            format!("Put each person’s id in place of {SAMPLE_ID}, or have the panel do so.")
        };
        view! {
            <p>{advice}</p>
            {copyable("the link", link)}
        }
    });
    let here = (is_open && link.is_none()).then(|| {
        view! {
            <p>
                <a href=routes::ARRIVE.path(&settings.slug) target="_blank">
                    "Take part on this computer"
                </a>
            </p>
        }
    });
    let facts = [
        code_fact("Completion code", settings.completion_code.as_ref()),
        code_fact("Finishers go to", settings.return_url.as_ref()),
    ];
    let facts = facts
        .iter()
        .any(Option::is_some)
        .then(|| view! { <dl class="facts">{facts}</dl> });
    view! {
        <div class="with-qr-code">
            <div>{shared}{reach.advice()}{here}{facts}</div>
            {link.filter(|_| is_open).and_then(|link| qr_code(&link))}
        </div>
    }
    .prerender()
}
