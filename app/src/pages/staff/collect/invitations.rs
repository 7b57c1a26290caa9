//! The people who are invited to a study: their links, and who has begun and finished.

use leptos::prelude::*;
use tacit_domain::collect::invitation::{Attendance, Invitation};
use tacit_domain::study::Study;
use tacit_domain::words::grouped;

use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::paging::Paging;
use crate::components::parts::{badge, copyable};
use crate::components::qr_code::qr_code;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::pages::staff::study::links::Reach;
use crate::routes;

const PER_PAGE: usize = 50;
const ON_OVERVIEW: usize = 12;

pub struct Invitations {
    pub study: Study,
    pub invitations: Vec<Invitation>,
    pub reach: Reach,
    pub page: Option<usize>,
    /// The names as they were typed, if they were refused.
    pub names: String,
    pub error: Option<String>,
}

impl Invitations {
    pub fn page(self, frame: &Frame) -> Page {
        let list = List {
            study: &self.study,
            all: &self.invitations,
            reach: &self.reach,
        };
        let paging = Paging::new(self.page, PER_PAGE, self.invitations.len());
        let people = paging
            .of(&self.invitations)
            .iter()
            .map(|one| list.person(one, list.controls(one)));
        let invited = (!self.invitations.is_empty()).then(|| {
            view! {
                <section class="card">
                    {list.heading(None)} {self.reach.advice()}
                    <ul class="people">{people.collect_view()}</ul> {paging.links("")}
                </section>
            }
        });
        let names = Field::new("names", "Names").value(&self.names).hint(
            "One on each line. Each gets a link of their own, and only those links are admitted.",
        );
        let body = view! {
            {refusal(self.error.clone())}
            {invited}
            <form method="post" class="card narrow-column">
                <h2>"Invite people"</h2>
                {names.required().area(5)}
                <button class="primary" name="action" value="invite">
                    "Make their links"
                </button>
            </form>
        };
        frame.study_page(&self.study, Tab::Invitations, body)
    }
}

pub(crate) struct List<'a> {
    pub study: &'a Study,
    pub all: &'a [Invitation],
    pub reach: &'a Reach,
}

impl List<'_> {
    /// Renders the first few, with the way to the rest.
    pub fn for_overview(&self) -> AnyView {
        let people = self
            .all
            .iter()
            .take(ON_OVERVIEW)
            .map(|one| self.person(one, ().prerender()));
        let more = if self.all.len() > ON_OVERVIEW {
            format!("All {}", grouped(self.all.len()))
        } else {
            "QR codes and more people".into()
        };
        view! {
            <section class="card">
                {self.heading(Some(more))} {self.reach.advice()}
                <ul class="people">{people.collect_view()}</ul>
            </section>
        }
        .prerender()
    }

    fn heading(&self, link_to_all: Option<String>) -> AnyView {
        let slug = &self.study.settings.slug;
        let count = |wanted| {
            self.all
                .iter()
                .filter(|one| one.attendance() == wanted)
                .count()
        };
        let counts = [
            Attendance::Finished,
            Attendance::Begun,
            Attendance::NotBegun,
        ]
        .map(|attendance| format!("{} {attendance}", grouped(count(attendance))));
        let file = self.reach.link("").map(|_| {
            view! { <a href=routes::INVITATIONS_FILE.path(slug)>"Download the links"</a> }
        });
        view! {
            <div class="heading">
                <h2>"Each person’s own link"</h2>
                <span class="muted">{counts.join(" · ")}</span>
                <div class="actions chips">
                    {file}
                    {link_to_all
                        .map(|text| view! { <a href=routes::INVITATIONS.path(slug)>{text}</a> })}
                </div>
            </div>
        }
        .prerender()
    }

    fn person(&self, invitation: &Invitation, controls: AnyView) -> AnyView {
        let slug = &self.study.settings.slug;
        let name = invitation.name.to_string();
        let path = routes::invitation(slug, invitation);
        let link = match self.reach.link(&path) {
            Some(link) => copyable(&format!("the link of {name}"), link),
            None => view! {
                <a href=path target="_blank">
                    "Open on this computer"
                </a>
            }
            .prerender(),
        };
        let attendance = invitation.attendance();
        let tone = match attendance {
            Attendance::Finished => "good",
            Attendance::Begun => "info",
            Attendance::TurnedAway => "warn",
            Attendance::NotBegun | Attendance::Erased => "plain",
        };
        let work = invitation
            .last_submission
            .map(|last| routes::SUBMISSION.path(slug, last.id));
        view! {
            <li>
                <a class="name" href=work>
                    <bdi>{name}</bdi>
                </a>
                <span>
                    {badge(tone, attendance)}
                    {invitation.is_left_out().then(|| badge("warn", "not counted"))}
                </span>
                {link}
                {controls}
            </li>
        }
        .prerender()
    }

    fn controls(&self, invitation: &Invitation) -> AnyView {
        let link = self
            .reach
            .link(&routes::invitation(&self.study.settings.slug, invitation));
        let code = link.map(|link| {
            view! {
                <details>
                    <summary>"QR code"</summary>
                    {qr_code(&link)}
                </details>
            }
        });
        let withdraw = invitation.last_submission.is_none().then(|| {
            view! {
                <form method="post" class="inline">
                    <input type="hidden" name="invitation" value=invitation.id.to_string() />
                    <button
                        class="quiet"
                        name="action"
                        value="withdraw"
                        aria-label=format!("Withdraw the link of {}", invitation.name)
                    >
                        "Withdraw"
                    </button>
                </form>
            }
        });
        view! { <div class="controls">{code}{withdraw}</div> }.prerender()
    }
}
