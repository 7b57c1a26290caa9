//! The pay page, payments and approvals.

use axum::Form;
use axum::extract::{Path, Query, Request, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::pay::PayPage;
use tacit_app::pages::staff::pay::payment::PayView;
use tacit_app::routes;
use tacit_domain::id::PaymentId;
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::money::Money;
use tacit_domain::parse;
use tacit_domain::pay::ledger::{IdKind, Payment};
use tacit_domain::study::Study;
use tacit_formats::pay::paid_lines;
use tacit_formats::pay::prolific::export;
use tacit_formats::text::Decoding;
use tacit_service::pay::{self, api, approvals, mismatches, statuses};
use tacit_service::study::draft::{self, Drafted};
use tacit_service::study::{self, listings};
use tacit_service::{Core, Error, Result, blocking};

use super::PageQuery;
use super::auth::{InStudy, Researcher, WithId};
use super::upload::Upload;
use crate::http::App;
use crate::http::error::refusal;
use crate::http::page::{attachment, page, refused, see_other};
use crate::http::router::Routes;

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

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<PageQuery>,
) -> Result<Response> {
    let pay = PayPage {
        page: query.page,
        ..pay_page(&core, study).await?
    };
    Ok(page(|| pay.page(&staff.frame)))
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    Reserve,
    Record {
        lines: String,
        again: Option<String>,
    },
    Quote,
    Sync,
    Create {
        project: Option<String>,
    },
    Clear(MismatchForm),
    Reopen(MismatchForm),
}

#[derive(Deserialize)]
struct MismatchForm {
    submission: String,
    kind: String,
}

async fn act(
    staff: Researcher,
    State(app): State<App>,
    InStudy(study): InStudy,
    Form(action): Form<Action>,
) -> Result<Response> {
    let done = carry_out(&staff, &app, &study, &action).await;
    let lines = if let Action::Record { lines, .. } = action {
        lines
    } else {
        String::new()
    };
    or_refusal(&staff, &app.core, study, done, lines).await
}

async fn carry_out(
    staff: &Researcher,
    App { core, config, .. }: &App,
    study: &Study,
    action: &Action,
) -> Result<Response> {
    let actor = staff.actor();
    let slug = &study.settings.slug;
    let go_to = |payment: Payment| see_other(routes::PAYMENT.path(slug, payment.id));
    let notice = match action {
        Action::Reserve => return pay::reserve(core, &actor, study).await.map(go_to),
        Action::Quote => return api::quote(core, &actor, study).await.map(go_to),
        Action::Record { lines, again } => {
            let paid = paid_lines::read(lines.as_bytes(), &study.settings, &Decoding::default())?;
            let recorded = pay::record(core, &actor, study, &paid, again.is_some()).await?;
            return recorded
                .map(go_to)
                .ok_or_else(|| Error::invalid("there is no line of id,amount"));
        }
        Action::Sync => read_notice(&statuses::sync(core, &actor, study).await?),
        Action::Create { project } => {
            let url = config.public_url.study_link(&study.settings);
            let project = project.clone().filter(|id| !id.is_empty());
            let place = match draft::create(core, &actor, study, url, project).await? {
                Drafted::Made(_, project) => format!("The draft is on Prolific, in “{project}”"),
                Drafted::Found(_) => "An earlier request had made the draft on Prolific".into(),
                Drafted::NeedsProject(projects) => {
                    let pay = PayPage {
                        projects,
                        ..pay_page(core, study.clone()).await?
                    };
                    return Ok(page(|| pay.page(&staff.frame)));
                }
            };
            Notice::done(format!("{place}. Set its screeners and publish it there."))
        }
        Action::Clear(form) | Action::Reopen(form) => {
            let is_cleared = matches!(action, Action::Clear(_));
            let kind = form
                .kind
                .parse()
                .map_err(|_| Error::not_found("kind of mismatch"))?;
            mismatches::set_cleared(
                core,
                &actor,
                study,
                &form.submission,
                Some(kind),
                is_cleared,
            )
            .await?;
            Notice::done(if is_cleared {
                "The mismatch is cleared. No payment has changed."
            } else {
                "The mismatch is open again."
            })
        }
    };
    staff.report(&routes::PAY.path(slug), notice).await
}

fn read_notice(summary: &statuses::Summary) -> Notice {
    Notice::done(format!("{summary}."))
        .warning_if(summary.older + summary.not_understood > 0)
        .with_warnings(summary.warnings())
}

async fn import(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    request: Request,
) -> Result<Response> {
    let done = async {
        let upload = Upload::read(&core, request, TABLE_FILE).await?;
        let file = upload.bytes("file")?;
        let decoding = upload.decoding()?;
        let of_file = decoding.clone();
        let reports = blocking(move || export(&file, &of_file)).await??;
        // A notice is stored with the session, so it must not quote a line with someone's demographics.
        let encoding = decoding
            .notice()
            .map(|notice| format!("The file was read as {}.", notice.encoding));
        let summary = statuses::import(&core, &staff.actor(), &study, &reports).await?;
        staff
            .report(
                &routes::PAY.path(&study.settings.slug),
                read_notice(&summary).with_warnings(encoding),
            )
            .await
    }
    .await;
    or_refusal(&staff, &core, study, done, String::new()).await
}

/// After a refusal, shows the pay page with its reason and the typed `lines`.
async fn or_refusal(
    staff: &Researcher,
    core: &Core,
    study: Study,
    done: Result<Response>,
    lines: String,
) -> Result<Response> {
    match refusal(done)? {
        Ok(response) => Ok(response),
        Err(error) => {
            let pay = PayPage {
                error: Some(error),
                lines,
                ..pay_page(core, study).await?
            };
            Ok(refused(|| pay.page(&staff.frame)))
        }
    }
}

async fn pay_page(core: &Core, study: Study) -> Result<PayPage> {
    Ok(PayPage {
        payroll: pay::payroll(core, &study).await?,
        differences: study::differences(core, &study).await?,
        study,
        has_token: core.prolific().is_ok(),
        page: None,
        now: core.clock.now(),
        error: None,
        lines: String::new(),
        projects: Vec::new(),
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
    Ok(PayView {
        payroll: pay::payroll(core, &study).await?,
        id_kind: id_kind.check(&study.settings)?,
        study,
        error,
    })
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
    if query.download && payment.is_reserved_by(staff.frame.user.name.as_str()) {
        let content = if view.study.settings.uses_prolific() {
            "bonuses"
        } else {
            "payment"
        };
        let name = format!("{}-{content}-{id}.txt", view.study.settings.slug);
        return Ok((
            attachment(&name),
            view.payroll.lines_of(&payment.lines, query.ids),
        )
            .into_response());
    }
    Ok(page(|| view.payment(&staff.frame, payment)))
}

#[derive(Deserialize)]
struct Settling {
    /// This is `confirm`, or an outcome.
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
            pay::settle(
                &core,
                &actor,
                &study,
                id,
                parse::variant(outcome)?,
                &form.note,
            )
            .await
        }
    };
    let Err(error) = refusal(settled)? else {
        return Ok(see_other(routes::PAYMENT.path(&study.settings.slug, id)));
    };
    let view = view(&core, study, IdKind::default(), Some(error)).await?;
    let payment = pay::payment(&view.payroll, id)?;
    Ok(refused(|| view.payment(&staff.frame, payment)))
}

async fn show_approvals(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<ListQuery>,
) -> Result<Response> {
    listings::require_prolific(&study)?;
    let view = view(&core, study, query.ids, None).await?;
    if query.download {
        let name = format!("{}-approve.txt", view.study.settings.slug);
        return Ok((attachment(&name), view.payroll.approval_lines(query.ids)).into_response());
    }
    Ok(page(|| {
        view.approvals(&staff.frame, core.prolific().is_ok())
    }))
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
    listings::require_prolific(&study)?;
    match refusal(
        approvals::approve(
            &core,
            &staff.actor(),
            &study,
            Money::parse_total(&form.total)?,
        )
        .await,
    )? {
        Ok(approval) => {
            let notice = Notice::done(approval.to_string())
                .warning_if(approval.asked == 0 || approval.left > 0);
            staff
                .report(&routes::PAY.path(&study.settings.slug), notice)
                .await
        }
        Err(error) => {
            let view = view(&core, study, IdKind::default(), Some(error)).await?;
            Ok(refused(|| {
                view.approvals(&staff.frame, core.prolific().is_ok())
            }))
        }
    }
}
