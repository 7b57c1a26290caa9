//! A study's plan, and its power.

use leptos::prelude::*;
use tacit_domain::parse::Slug;
use tacit_domain::results::power::Power;
use tacit_domain::study::plan::{FrozenPlan, PlanKey, Primary};
use tacit_domain::study::{ConditionSpec, Study, StudySpec, StudyState};

use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::keyed_form::KeyedForm;
use crate::components::notice::refusal;
use crate::components::report::report_table;
use crate::components::shell::Page;
use crate::components::table::{Column, table};
use crate::components::{markdown, power_chart};
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub struct PlanPage {
    pub study: Study,
    pub spec: StudySpec,
    pub form: KeyedForm<PlanKey>,
    /// The preregistration, if there is a plan.
    pub document: Option<String>,
    pub frozen: Option<FrozenPlan>,
    pub error: Option<String>,
    pub power: PowerForm,
}

#[derive(Default)]
pub struct PowerForm {
    pub difference: String,
    pub pilot: String,
    pub pilots: Vec<Slug>,
    /// Absent until it is asked for.
    pub answer: Option<Result<Power, String>>,
}

impl PlanPage {
    pub fn page(self, frame: &Frame) -> Page {
        let plan = match (&self.frozen, self.study.state) {
            (Some(frozen), _) => view! {
                <section class="card">
                    <p class="lead">{format!("The plan was {}.", frozen.stamp())}</p>
                    <p class="muted">
                        "Its SHA-256 digest is "
                        <code class="digest">{frozen.digest.to_string()}</code> "."
                    </p>
                    {(!frozen.changes.is_empty())
                        .then(|| {
                            view! {
                                <p class="notice warn">
                                    {format!(
                                        "A report will list these departures: “After it was frozen, we {}.”",
                                        frozen.changes.join("; "),
                                    )}
                                </p>
                            }
                        })}
                </section>
            }
            .prerender(),
            (None, StudyState::Draft) => self.form(),
            (None, _) => view! {
                <p class="notice plain">
                    "The study has no frozen plan. One can be made only before it opens."
                </p>
            }
            .prerender(),
        };
        let body = (
            refusal(self.error.clone()),
            plan,
            self.document(),
            self.power.view(),
        );
        frame.study_page(&self.study, Tab::Plan, body.prerender())
    }

    fn form(&self) -> AnyView {
        let types = &self.spec.lexicon.types;
        let row = |condition: &ConditionSpec| {
            let ticks = types.iter().map(|known| {
                let value = Primary {
                    condition: condition.name.clone(),
                    type_name: known.name.clone(),
                }
                .to_string();
                let is_ticked = self
                    .form
                    .text(PlanKey::Primary)
                    .lines()
                    .any(|line| line == value);
                view! {
                    <input
                        type="checkbox"
                        name="primary"
                        value=value
                        checked=is_ticked
                        aria-label=format!("{} in {}", known.name, condition.name)
                    />
                }
                .prerender()
            });
            [condition.label().to_owned().prerender()]
                .into_iter()
                .chain(ticks)
                .collect()
        };
        let columns = ["Condition"]
            .into_iter()
            .chain(types.iter().map(|known| known.name.as_str()))
            .map(|name| Column::text(name.to_owned()));
        let names = self.spec.conditions.iter().map(|condition| &condition.name);
        view! {
            <form method="post" class="card plan">
                <h2>"Primary comparisons"</h2>
                <p>
                    "Tick the few differences from the baseline that the study is for. They are corrected only among themselves, and lead the finding. The plan is frozen when the study opens. With none ticked, there is no plan."
                </p>
                {table(
                    "Primary comparisons",
                    columns.collect::<Vec<_>>(),
                    self.spec.conditions.iter().map(row),
                )}
                <div class="pair">
                    <div>
                        {self
                            .form
                            .field(PlanKey::Baseline)
                            .hint("Leave its own row unticked.")
                            .choice(None, names)} {self.form.control(PlanKey::Margin)}
                        {self.form.control(PlanKey::Difference)}
                        {self.form.field(PlanKey::Pilot).choice(Some("none"), &self.power.pilots)}
                    </div>
                    <div>{self.form.control(PlanKey::Hypothesis)}</div>
                </div>
                <button class="primary">"Save the plan"</button>
            </form>
        }
        .prerender()
    }

    fn document(&self) -> Option<AnyView> {
        let html = markdown::to_html(self.document.as_ref()?);
        let view = view! {
            <details class="more-results">
                <summary>"The preregistration"</summary>
                <p>
                    <a class="button" href=routes::PLAN_FILE.path(&self.study.settings.slug)>
                        "Download it as Markdown"
                    </a>
                </p>
                <div class="card prose digest" inner_html=html></div>
            </details>
        };
        Some(view.prerender())
    }
}

impl PowerForm {
    fn view(&self) -> AnyView {
        let answer = self.answer.as_ref().map(|answer| match answer {
            Err(error) => refusal(Some(error.clone())).prerender(),
            Ok(power) => view! {
                <p class="lead" role="status">
                    {power.answer()}
                </p>
                <div class="grid">
                    <div class="power-chart" inner_html=power_chart::svg(power)></div>
                    {report_table(power.table(), None)}
                </div>
            }
            .prerender(),
        });
        view! {
            <section class="card" id="power">
                <h2>"How many workers?"</h2>
                <form class="filters" action="#power">
                    {Field::new("difference", "Difference to find, in points")
                        .id("to-find".into())
                        .value(&self.difference)
                        .required()
                        .input("number", "off")}
                    {Field::new("pilot", "Take the rates from a pilot")
                        .id("rates-from".into())
                        .value(&self.pilot)
                        .choice(Some("none"), &self.pilots)}
                    <button>"Simulate"</button>
                </form>
                {answer}
            </section>
        }
        .prerender()
    }
}
