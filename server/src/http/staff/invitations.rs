//! Inviting people, and handing out their links.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::collect::invitations::Invitations;
use tacit_app::routes;
use tacit_domain::collect::invitation;
use tacit_domain::id::InvitationId;
use tacit_domain::study::Study;
use tacit_formats::invitations::write_links;
use tacit_formats::table_writer::Dialect;
use tacit_service::collect::invitations;
use tacit_service::{Core, Result};

use super::PageQuery;
use super::auth::{InStudy, Researcher};
use crate::http::App;
use crate::http::error::refusal;
use crate::http::page::{attachment, page, refused};
use crate::http::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::INVITATIONS, show)
        .post(routes::INVITATIONS, act)
        .get(routes::INVITATIONS_FILE, download)
}

async fn show(
    staff: Researcher,
    State(app): State<App>,
    InStudy(study): InStudy,
    Query(query): Query<PageQuery>,
) -> Result<Response> {
    let list = list(&app, study, query.page).await?;
    Ok(page(|| list.page(&staff.frame)))
}

#[derive(Deserialize)]
struct InvitationForm {
    #[serde(default)]
    names: String,
    /// The one to withdraw.
    invitation: Option<InvitationId>,
}

async fn act(
    staff: Researcher,
    State(app): State<App>,
    InStudy(study): InStudy,
    Form(form): Form<InvitationForm>,
) -> Result<Response> {
    match refusal(carry_out(&staff, &app.core, &study, &form).await)? {
        Ok(notice) => {
            staff
                .report(&routes::INVITATIONS.path(&study.settings.slug), notice)
                .await
        }
        Err(error) => {
            let list = Invitations {
                names: form.names,
                error: Some(error),
                ..list(&app, study, None).await?
            };
            Ok(refused(|| list.page(&staff.frame)))
        }
    }
}

async fn carry_out(
    staff: &Researcher,
    core: &Core,
    study: &Study,
    form: &InvitationForm,
) -> Result<Notice> {
    if let Some(id) = form.invitation {
        invitations::withdraw(core, &staff.actor(), study, id).await?;
        // A notice stays in the session, where a purge would not find a name.
        return Ok(Notice::done("That link no longer works."));
    }
    let names = invitation::read_names(&form.names)?;
    let invited = invitations::invite(core, &staff.actor(), study, &names).await?;
    Ok(Notice::done(invited.summary()).with_warnings(invited.warning))
}

async fn download(
    _: Researcher,
    State(app): State<App>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let slug = &study.settings.slug;
    // Where only this computer can reach the server, each link is a path.
    let origin = app.config.public_url.reach().link("").unwrap_or_default();
    let all = invitations::all(&app.core, &study).await?;
    let file = write_links(
        &all,
        &|one| origin.clone() + &routes::invitation(slug, one),
        Dialect::Csv,
    )?;
    Ok((attachment(&format!("{slug}-invitations.csv")), file).into_response())
}

async fn list(app: &App, study: Study, page: Option<usize>) -> Result<Invitations> {
    Ok(Invitations {
        invitations: invitations::all(&app.core, &study).await?,
        reach: app.config.public_url.reach(),
        study,
        page,
        names: String::new(),
        error: None,
    })
}
