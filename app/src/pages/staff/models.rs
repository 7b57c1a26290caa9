//! Having a model caption a study's photos, or judge a study's or an audit's hits.

use leptos::prelude::*;
use tacit_domain::audit::subject::Subject;
use tacit_domain::models::{FailedRequest, Model, Outcome, Plan, Work, WorkKind};
use tacit_domain::tasks::Task;
use tacit_domain::words::{grouped, plural, truncate};

use super::frame::{Frame, Section, Tab};
use crate::components::fields::{Field, checkbox, hidden_fields};
use crate::components::html::Prerender;
use crate::components::notice::{Notice, refusal};
use crate::components::parts::{Empty, badge};
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::routes;

pub struct ModelsPage {
    pub subject: Subject,
    pub models: Vec<Model>,
    /// These are the names of the conditions that workers get.
    pub conditions: Vec<String>,
    /// A form has been filled in, and waits to be confirmed.
    pub plan: Option<Plan>,
    pub chosen: Chosen,
    pub work: Vec<Work>,
    pub failed: Vec<FailedRequest>,
    pub error: Option<String>,
}

/// The names and values with which a run's form was sent. They are empty until it has been.
#[derive(Default)]
pub struct Chosen(pub Vec<(String, String)>);

impl Chosen {
    /// The button that leads from a plan back to its form.
    const BACK: &str = "back";

    pub fn asks_for_plan(&self) -> bool {
        self.value("model").is_some() && self.value(Self::BACK).is_none()
    }

    pub(super) fn value(&self, name: &str) -> Option<&str> {
        let found = self.0.iter().find(|(field, _)| field == name);
        found.map(|(_, value)| value.as_str())
    }

    /// Tells whether a box is ticked. All are, until the form has been sent with some.
    pub(super) fn has_ticked(&self, name: &str, value: &str) -> bool {
        self.value(name).is_none()
            || self
                .0
                .iter()
                .any(|(field, ticked)| field == name && ticked == value)
    }

    /// Renders the plan, with the button that posts the form to `address`.
    pub(super) fn confirmation(&self, plan: &Plan, address: String) -> AnyView {
        let start = (plan.requests > 0).then(|| {
            view! {
                <button class="primary" name="requests" value=plan.requests>
                    {format!("Send {}", plural(plan.requests, "request"))}
                </button>
            }
        });
        view! {
            <form method="post" action=address class="card">
                <p class="lead">{plan.to_string()}</p>
                {hidden_fields(self.0.clone())}
                <div class="actions">
                    {start} <button formmethod="get" name=Self::BACK value="true">
                        "Back"
                    </button>
                </div>
            </form>
        }
        .prerender()
    }
}

/// Renders the menu of models, each with the host that it would send to.
pub(super) fn model_field(models: &[Model], id: String, chosen: &str) -> AnyView {
    let option = |model: &Model| {
        (
            model.name.to_string(),
            format!("{} ({})", model.name, model.url.host()),
        )
    };
    Field::new("model", "Model")
        .id(id)
        .value(chosen)
        .select(models.iter().map(option))
}

pub(super) fn no_model() -> AnyView {
    view! {
        <Empty title="No model has been added">
            <p>"Only the command line can add one. On the server, run:"</p>
            <pre>
                "tacit models add NAME --url https://api.example.org/v1 --model ID --key-env VARIABLE"
            </pre>
        </Empty>
    }
    .prerender()
}

impl ModelsPage {
    pub fn page(self, frame: &Frame) -> Page {
        let forms = match &self.plan {
            Some(plan) => self
                .chosen
                .confirmation(plan, routes::models(&self.subject)),
            None if self.models.is_empty() => no_model(),
            None => view! { <div class="grid">{self.caption_form()}{self.judge_form()}{self.study_forms()}</div> }
                .prerender(),
        };
        let body = (
            refusal(self.error.clone()),
            forms,
            self.work_table(),
            self.failures(),
        )
            .prerender();
        match &self.subject {
            Subject::Study(study) => frame.study_page(study, Tab::Models, body),
            Subject::Audit(saved) => {
                let content = view! {
                    <div class="heading">
                        <h1>
                            "Models for "
                            <a href=routes::AUDIT.path(&saved.name)>{saved.name.to_string()}</a>
                        </h1>
                    </div>
                    {frame.notice.as_ref().map(Notice::view)}
                    {frame.jobs_on_audit(saved.id)}
                    {body}
                };
                frame.page(Section::Audits, "Models", content.prerender())
            }
        }
    }

    fn caption_form(&self) -> Option<AnyView> {
        let condition = |name: &String| {
            view! {
                <label class="check">
                    <input
                        type="checkbox"
                        name="condition"
                        value=name.clone()
                        checked=self.chosen.has_ticked("condition", name)
                    />
                    {name.clone()}
                </label>
            }
        };
        let form = view! {
            <form class="card">
                <h2>"Caption the photos"</h2>
                <p>
                    "The model gets what workers get. Its captions go to a condition of their own, and into the same blind review."
                </p>
                {model_field(&self.models, "caption-model".into(), self.model_for(true))}
                <fieldset>
                    <legend>"Under the instructions of"</legend>
                    {self.conditions.iter().map(condition).collect_view()}
                </fieldset>
                {self.retry_box(true)}
                <button name="task" value="caption">
                    "Plan the captioning"
                </button>
            </form>
        };
        let has_captions = self
            .subject
            .study()
            .is_some_and(|study| study.settings.task.makes_captions());
        (has_captions && !self.conditions.is_empty()).then(|| form.prerender())
    }

    fn judge_form(&self) -> Option<AnyView> {
        let form = view! {
            <form class="card">
                <h2>"Judge the hits"</h2>
                <p>
                    "The model predicts which hits are true. People still label a sample under Review, and never see the predictions. The results then add an assisted figure."
                </p>
                {model_field(&self.models, "judge-model".into(), self.model_for(false))}
                {self.retry_box(false)}
                <button name="task" value="judge">
                    "Plan the judging"
                </button>
            </form>
        };
        self.subject
            .study()
            .is_none_or(|study| study.has_keywords)
            .then(|| form.prerender())
    }

    fn study_forms(&self) -> Option<AnyView> {
        let is_guess = self.subject.study()?.settings.task == Task::Guess;
        let forms = [
            (
                "guess",
                "Guess the photos",
                "The model gets each caption with the photos that workers choose from. Its share of right guesses stands apart from theirs.",
                "Plan the guessing",
            ),
            (
                "check",
                "Check the captions",
                "The model says whether each is true of its photo. Those that it doubts come first under Checks. Its verdict never stands for a person’s.",
                "Plan the checking",
            ),
            (
                "objects",
                "List the objects",
                "For photos without annotations, the model lists what it sees. Results and Objects then show which of those the captions leave out, apart from any annotated ones.",
                "Plan the listing",
            ),
            (
                "suggest",
                "Suggest types",
                "The model sees a sample of photos with their captions, and says what kinds of thing those leave out. You choose among them under Results and Words.",
                "Plan the suggesting",
            ),
        ];
        let form = |(task, title, text, button): (
            &'static str,
            &'static str,
            &'static str,
            &'static str,
        )| {
            view! {
                <form class="card">
                    <h2>{title}</h2>
                    <p>{text}</p>
                    {model_field(&self.models, format!("{task}-model"), self.model_for(false))}
                    {self.retry_box(false)}
                    <button name="task" value=task>
                        {button}
                    </button>
                </form>
            }
        };
        let forms = forms
            .into_iter()
            .filter(|(task, ..)| (*task == "guess") == is_guess);
        Some(forms.map(form).collect_view().prerender())
    }

    /// Returns the model that was chosen, or else the one that last began such work here.
    fn model_for(&self, is_captioning: bool) -> &str {
        let last = self
            .work
            .iter()
            .rfind(|work| work.condition.is_some() == is_captioning);
        let last = last.map(|work| work.model.as_str());
        self.chosen.value("model").or(last).unwrap_or_default()
    }

    /// Offers to repeat the unusable replies of captioning or of judging, if there were any.
    fn retry_box(&self, is_captioning: bool) -> Option<AnyView> {
        let has_unusable = |work: &Work| {
            work.condition.is_some() == is_captioning && work.tally.unusable().is_some()
        };
        self.work.iter().any(has_unusable).then(|| {
            checkbox(
                "retry",
                "Also ask again where the reply could not be used",
                self.chosen.value("retry").is_some(),
            )
        })
    }

    fn work_table(&self) -> Option<AnyView> {
        let row = |work: &Work| {
            cells![
                (
                    work.model.clone(),
                    view! { <small>{work.model_id.clone()}</small> }
                ),
                match work.kind {
                    WorkKind::Captioning => format!(
                        "Captions for {}",
                        work.condition.as_deref().unwrap_or_default()
                    ),
                    WorkKind::Judging => "Judging".into(),
                    WorkKind::Guessing => "Guessing".into(),
                    WorkKind::Checking => "Checking".into(),
                    WorkKind::ListingObjects => "Listing objects".into(),
                    WorkKind::Suggesting => "Suggesting types".into(),
                },
                grouped(work.tally.requests()),
                grouped(work.tally.count(Outcome::Whole)),
                work.tally.unusable().unwrap_or_else(|| "none".into()),
                work.tally.tokens(),
            ]
        };
        let columns = [
            Column::text("Model"),
            Column::text("Work"),
            Column::number("Requests"),
            Column::number("Usable"),
            Column::text("Not used"),
            Column::text("Tokens"),
        ];
        let section = view! {
            <h2>"Requests so far"</h2>
            {table("Requests so far", columns, self.work.iter().map(row))}
        };
        (!self.work.is_empty()).then(|| section.prerender())
    }

    fn failures(&self) -> Option<AnyView> {
        let item = |failed: &FailedRequest| {
            view! {
                <p>
                    {badge("warn", failed.outcome.label())}" "{failed.model.clone()}" "
                    {failed.image.clone()}
                </p>
                <pre class="raw-reply">{truncate(&failed.raw_reply, 2_000).to_owned()}</pre>
            }
        };
        let section = view! {
            <details>
                <summary>"The latest replies that could not be used"</summary>
                {self.failed.iter().map(item).collect_view()}
            </details>
        };
        (!self.failed.is_empty()).then(|| section.prerender())
    }
}
