//! The pay page, payments and approvals.

use axum::Form;
use axum::extract::{Path, Query, Request, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tacit_app::domain::id::PaymentId;
use tacit_app::domain::ledger::IdKind;
use tacit_app::domain::limit::TABLE_FILE;
use tacit_app::domain::money::Money;
use tacit_app::domain::parse;
use tacit_app::domain::prolific::LINK_TEMPLATE;
use tacit_app::domain::study::Study;
use tacit_app::pages::staff::pay::PayPage;
use tacit_app::pages::staff::payment::PayView;
use tacit_app::routes;

use super::auth::{InStudy, Researcher, WithId};
use super::upload::Upload;
use crate::http::App;
use crate::http::error::refusal;
use crate::http::page::{attachment, page, refused, see_other};
use crate::http::router::Routes;
use crate::service::pay::{self, api, statuses};
use crate::service::{Core, Error, Result};

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::PAY, show)
        .post(routes::PAY, act)
        .post(routes::PROLIFIC_IMPORT, import)
        .get(routes::PAYMENT, show_payment)
        .post(routes::PAYMENT, settle)
        .get(routes::APPROVE, show_approvals)
        .post(routes::APPROVE, approve)
}

/// What has just been done.
#[derive(Clone, Copy, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Done {
    Read,
    ReadNone,
    Created,
    Approved,
    ApprovedSome,
}

impl Done {
    fn message(self) -> &'static str {
        match self {
            Self::Read => "The statuses are up to date.",
            Self::ReadNone => {
                "None of the submissions that Prolific lists is known here. Is it the right study?"
            }
            Self::Created => "The draft is on Prolific. Set its screeners and publish it there.",
            Self::Approved => "Prolific is approving them. The next sync will show it.",
            Self::ApprovedSome => {
                "Prolific is approving those that await review. Others who finished here are left for later: they are still active, timed out or not listed there."
            }
        }
    }

    fn after(summary: statuses::Summary) -> Self {
        if summary.known == 0 && summary.read > 0 { Self::ReadNone } else { Self::Read }
    }

    fn path(self, study: &Study) -> String {
        format!("{}?done={self}", routes::PAY.path(&study.settings.slug))
    }
}

#[derive(Deserialize)]
struct PayQuery {
    page: Option<usize>,
    done: Option<Done>,
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<PayQuery>,
) -> Result<Response> {
    let outcome = query.done.map(|done| Ok(done.message()));
    let pay = PayPage { page: query.page, outcome, ..pay_page(&core, study).await? };
    Ok(page(|| pay.page(&staff.0)))
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    Reserve,
    Record { lines: String },
    Quote,
    Sync,
    Create,
}

async fn act(
    staff: Researcher,
    State(App { core, config, .. }): State<App>,
    InStudy(study): InStudy,
    Form(action): Form<Action>,
) -> Result<Response> {
    let (actor, slug) = (staff.actor(), &study.settings.slug);
    let next = async {
        let payment = match &action {
            Action::Reserve => pay::reserve(&core, &actor, &study).await?,
            Action::Quote => api::quote(&core, &actor, &study).await?,
            Action::Record { lines } => {
                let recorded = pay::record(&core, &actor, &study, lines.clone().into()).await?;
                recorded.ok_or_else(|| Error::refused("there is no line of id,amount"))?
            }
            Action::Sync => {
                return Ok(Done::after(statuses::sync(&core, &actor, &study).await?).path(&study));
            }
            Action::Create => {
                api::create_draft(
                    &core,
                    &actor,
                    &study,
                    config.public_url.study_link(slug, LINK_TEMPLATE),
                )
                .await?;
                return Ok(Done::Created.path(&study));
            }
        };
        Ok(routes::PAYMENT.path(slug, payment.id))
    }
    .await;
    let lines = if let Action::Record { lines } = action { lines } else { String::new() };
    answer(&staff, &core, study, next, lines).await
}

async fn import(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    request: Request,
) -> Result<Response> {
    let next = async {
        let file = Upload::read(&core, request, TABLE_FILE).await?.bytes("file")?;
        Ok(Done::after(statuses::import(&core, &staff.actor(), &study, file).await?).path(&study))
    }
    .await;
    answer(&staff, &core, study, next, String::new()).await
}

/// Goes on to `next`, or shows the pay page with the refusal and the typed `lines`.
async fn answer(
    staff: &Researcher,
    core: &Core,
    study: Study,
    next: Result<String>,
    lines: String,
) -> Result<Response> {
    match refusal(next)? {
        Ok(path) => Ok(see_other(path)),
        Err(error) => {
            let pay = PayPage { outcome: Some(Err(error)), lines, ..pay_page(core, study).await? };
            Ok(refused(|| pay.page(&staff.0)))
        }
    }
}

async fn pay_page(core: &Core, study: Study) -> Result<PayPage> {
    let (payroll, has_token) = (pay::payroll(core, &study).await?, core.prolific().is_ok());
    Ok(PayPage {
        study,
        payroll,
        has_token,
        page: None,
        now: core.clock.now(),
        outcome: None,
        lines: String::new(),
    })
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ListQuery {
    ids: IdKind,
    download: bool,
}

async fn view(
    core: &Core,
    study: Study,
    id_kind: IdKind,
    error: Option<String>,
) -> Result<PayView> {
    Ok(PayView { payroll: pay::payroll(core, &study).await?, study, id_kind, error })
}

async fn show_payment(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<PaymentId>>,
    Query(query): Query<ListQuery>,
) -> Result<Response> {
    let view = view(&core, study, query.ids, None).await?;
    let payment = pay::payment(&view.payroll, id)?;
    if query.download && payment.is_reserved_by(staff.0.user.name.as_str()) {
        let name = format!("{}-bonuses-{id}.txt", view.study.settings.slug);
        return Ok((attachment(&name), view.payroll.lines_of(payment, query.ids)).into_response());
    }
    Ok(page(|| view.payment(&staff.0, payment)))
}

#[derive(Deserialize)]
struct Settling {
    /// `confirm`, or an outcome.
    action: String,
    #[serde(default)]
    total: String,
    #[serde(default)]
    note: String,
}

async fn settle(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<PaymentId>>,
    Form(form): Form<Settling>,
) -> Result<Response> {
    let actor = staff.actor();
    let settled = match form.action.as_str() {
        "confirm" => api::pay(&core, &actor, &study, id, Money::parse_total(&form.total)?).await,
        outcome => {
            pay::settle(&core, &actor, &study, id, parse::variant(outcome)?, &form.note).await
        }
    };
    let Err(error) = refusal(settled)? else {
        return Ok(see_other(routes::PAYMENT.path(&study.settings.slug, id)));
    };
    let view = view(&core, study, IdKind::default(), Some(error)).await?;
    let payment = pay::payment(&view.payroll, id)?;
    Ok(refused(|| view.payment(&staff.0, payment)))
}

async fn show_approvals(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<ListQuery>,
) -> Result<Response> {
    let view = view(&core, study, query.ids, None).await?;
    if query.download {
        let name = format!("{}-approve.txt", view.study.settings.slug);
        return Ok((attachment(&name), view.payroll.approval_lines(query.ids)).into_response());
    }
    Ok(page(|| view.approvals(&staff.0, core.prolific().is_ok())))
}

#[derive(Deserialize)]
struct Confirmed {
    total: String,
}

async fn approve(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(form): Form<Confirmed>,
) -> Result<Response> {
    match refusal(
        api::approve(&core, &staff.actor(), &study, Money::parse_total(&form.total)?).await,
    )? {
        Ok(approval) => Ok(see_other(
            if approval.left > 0 { Done::ApprovedSome } else { Done::Approved }.path(&study),
        )),
        Err(error) => {
            let view = view(&core, study, IdKind::default(), Some(error)).await?;
            Ok(refused(|| view.approvals(&staff.0, core.prolific().is_ok())))
        }
    }
}
