//! A study's gallery, and the page of one of its photos.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::paging::Paging;
use tacit_app::pages::staff::results::gallery::Gallery;
use tacit_app::pages::staff::results::photo::PhotoPage;
use tacit_app::routes;
use tacit_domain::checks::check::CheckVerdict;
use tacit_domain::checks::console::Said;
use tacit_domain::id::CheckId;
use tacit_domain::id::{CaptionId, HitId, ImageId, LabelId, SubmissionId};
use tacit_domain::results::gallery::{Found, MAX_PAGES, Order, Search, TILES_PER_PAGE};
use tacit_domain::review::console::{Action, HitVersion, Queue, Step};
use tacit_domain::study::Study;
use tacit_service::checks::console::{self, Place};
use tacit_service::collect::set_aside::set_aside;
use tacit_service::images::{browse, tags};
use tacit_service::results::captions;
use tacit_service::review::queue::{self, ReviewSession};
use tacit_service::{Core, Error, Result};

use crate::http::error::refusal;
use crate::http::page::{page, refused, see_other};
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher, WithId};
use crate::http::staff::{FormFields, PageQuery, value};

const MAX_TILES: usize = MAX_PAGES * TILES_PER_PAGE;

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::CAPTIONS, list)
        .get(routes::PHOTO_CAPTIONS, show_photo)
        .post(routes::PHOTO_CAPTIONS, act)
}

async fn list(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<FormFields>,
    Query(PageQuery { page: asked }): Query<PageQuery>,
) -> Result<Response> {
    study.settings.require_captions()?;
    let search = Search::read(&|name| value(&query, name))?;
    let asked = asked.unwrap_or(1).clamp(1, MAX_PAGES);
    // One tile more tells whether there is a next page.
    let found = captions::search(&core, &study, &search, asked * TILES_PER_PAGE + 1).await;
    let (found, error) = match refusal(found)? {
        Ok(found) => (found, None),
        Err(error) => (Found::default(), Some(error)),
    };
    let paging = Paging {
        is_open_ended: !found.is_complete,
        ..Paging::new(
            Some(asked),
            TILES_PER_PAGE,
            found.tiles.len().min(MAX_TILES),
        )
    };
    let shown: Vec<_> = paging
        .of(&found.tiles)
        .iter()
        .map(|tile| tile.first_caption)
        .collect();
    let gallery = Gallery {
        captions: captions::get(&core, &study, &shown).await?,
        finder: queue::lexicon(&core, &study).await?.finder(),
        signals: captions::signals(&core, &study).await?,
        tags: tags::choices(&core, &study.settings.source).await?,
        study,
        search,
        found,
        paging,
        error,
    };
    Ok(match gallery.error {
        None => page(|| gallery.page(&staff.frame)),
        Some(_) => refused(|| gallery.page(&staff.frame)),
    })
}

async fn show_photo(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<ImageId>>,
    Query(query): Query<FormFields>,
) -> Result<Response> {
    let photo = photo_page(&core, study, id, &query).await?;
    Ok(page(|| photo.page(&staff.frame)))
}

/// A ruling names a hit, a check its verdict or an edit, and any other form a submission.
#[derive(Deserialize)]
struct CaptionForm {
    caption: CaptionId,
    submission: Option<SubmissionId>,
    /// Without one, the caption is taken back.
    reason: Option<String>,
    hit: Option<HitId>,
    verdict: Option<Action>,
    #[serde(default)]
    keywords: String,
    last_label: Option<LabelId>,
    own_ruling: Option<LabelId>,
    check: Option<CheckVerdict>,
    #[serde(rename = "use")]
    chosen: Option<CheckId>,
    text: Option<String>,
    basis: Option<CheckId>,
    last_seen: Option<CheckId>,
    undo_check: Option<CheckId>,
}

impl CaptionForm {
    fn said(&self) -> Option<Said> {
        match (self.chosen, self.check) {
            (Some(edit), _) => Some(Said::for_text(self.caption, edit, self.last_seen)),
            (None, verdict) => Some(Said {
                caption: self.caption,
                basis: self.basis,
                verdict: verdict?,
                text: self.text.clone(),
                last_seen: self.last_seen,
            }),
        }
    }
}

async fn act(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<ImageId>>,
    Query(mut query): Query<FormFields>,
    Form(form): Form<CaptionForm>,
) -> Result<Response> {
    let search = Search::read(&|name| value(&query, name))?;
    // By photo, a photo has no earlier tile that could leave the search and move the rest up.
    let place = opened_at(&query).filter(|_| search.order != Order::Photo);
    let tiles = async |place| captions::search(&core, &study, &search, place + 2).await;
    let following = match place {
        Some(place) => tiles(place).await?.following(id, place),
        None => None,
    };
    if let Err(error) = refusal(carry_out(&staff, &core, &study, &form).await)? {
        let photo = PhotoPage {
            error: Some(error),
            typed: form.text.map(|text| (form.caption, text)),
            ..photo_page(&core, study, id, &query).await?
        };
        return Ok(refused(|| photo.page(&staff.frame)));
    }
    if let Some((place, following)) = place.zip(following)
        && let Some(moved) = tiles(place).await?.place_before(id, following)
    {
        query.retain(|(name, _)| name != "at");
        query.push(("at".into(), moved.to_string()));
    }
    let query = routes::query(
        query
            .iter()
            .map(|(name, value)| (name.as_str(), value.clone())),
    );
    let path = routes::PHOTO_CAPTIONS.path(&study.settings.slug, id);
    Ok(see_other(format!(
        "{path}?{query}#caption-{}",
        form.caption
    )))
}

async fn carry_out(
    staff: &Researcher,
    core: &Core,
    study: &Study,
    form: &CaptionForm,
) -> Result<()> {
    let user = &staff.frame.user;
    if let Some(said) = form.said() {
        return console::check(core, study, user, &said, Place::Gallery).await;
    }
    match *form {
        CaptionForm {
            undo_check: Some(check),
            ..
        } => console::take_back(core, study, user, form.caption, Some(check)).await,
        CaptionForm {
            hit: Some(hit),
            verdict: Some(action),
            last_label: Some(last_label),
            ..
        } => {
            let keywords = form
                .keywords
                .split_terminator(',')
                .map(String::from)
                .collect();
            // An undo takes back what came after this label, and so leaves earlier rulings if it is sent twice.
            let last_label = match (action, form.own_ruling) {
                (Action::Undo, Some(ruling)) => LabelId(ruling.0.saturating_sub(1)),
                _ => last_label,
            };
            let step = Step {
                hit,
                action,
                note: String::new(),
                version: Some(HitVersion {
                    keywords,
                    last_label,
                }),
            };
            let subject = study.clone().into();
            ReviewSession::new(core, &subject, user, Queue::Disputed)?
                .take_step(&step)
                .await
        }
        CaptionForm {
            submission: Some(submission),
            ..
        } => {
            set_aside(
                core,
                &staff.actor(),
                study,
                submission,
                form.caption,
                form.reason.as_deref(),
            )
            .await
        }
        _ => Err(Error::invalid(
            "the form names neither a hit nor a submission",
        )),
    }
}

/// Reads the place in the gallery from which a photo was opened.
fn opened_at(query: &FormFields) -> Option<usize> {
    value(query, "at").parse().ok().filter(|&at| at < MAX_TILES)
}

async fn photo_page(
    core: &Core,
    study: Study,
    id: ImageId,
    query: &FormFields,
) -> Result<PhotoPage> {
    /// A photo that was not opened from the gallery is looked for among so many tiles.
    const SEARCHED_TILES: usize = 1_000;
    let captions = captions::of_image(core, &study, id).await?;
    let image = browse::get(core, &[id])
        .await?
        .pop()
        .filter(|_| !captions.is_empty());
    let image =
        image.ok_or_else(|| Error::NotFound("this study has no caption of that photo".into()))?;
    let search = Search::read(&|name| value(query, name))?;
    let opened_at = opened_at(query);
    let wanted = opened_at.map_or(SEARCHED_TILES, |at| at + 2);
    let found = captions::search(core, &study, &search, wanted).await?;
    Ok(PhotoPage {
        finder: queue::lexicon(core, &study).await?.finder(),
        neighbours: found.neighbours(id, opened_at),
        study,
        image,
        captions,
        search,
        opened_at,
        error: None,
        typed: None,
    })
}
