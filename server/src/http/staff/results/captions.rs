//! The caption browser.

use axum::extract::{Path, Query, State};
use axum::response::Response;
use tacit_app::components::parts::Paging;
use tacit_app::pages::staff::results::captions::Captions;
use tacit_app::routes;
use tacit_domain::id::ImageId;
use tacit_domain::results::caption::{Caption, Search};
use tacit_domain::study::Study;
use tacit_domain::words;
use tacit_service::results::captions;
use tacit_service::review::queue;
use tacit_service::{Core, Result, study};

use crate::http::page::page;
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher, WithId};
use crate::http::staff::{FormFields, PageQuery, value};

const PER_PAGE: usize = 50;

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::CAPTIONS, list)
        .get(routes::PHOTO_CAPTIONS, show_photo)
}

/// Shows one page of the captions that pass the filters.
async fn list(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(fields): Query<FormFields>,
    Query(page_query): Query<PageQuery>,
) -> Result<Response> {
    let filters = ["text", "condition", "type", "keyword", "label"].map(|name| {
        (
            name,
            words::clean(words::truncate(value(&fields, name), 200)),
        )
    });
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(&filters)
        .finish();
    let [text, condition, type_name, keyword, label] = filters.map(|(_, value)| value);
    let search = Search {
        text,
        condition,
        type_name: type_name.into(),
        keyword,
        label,
    };

    let ids = captions::search(&core, &study, &search).await?;
    let paging = Paging::new(page_query.page, PER_PAGE, ids.len());
    let found = captions::get(
        &core,
        &study,
        ids.chunks(PER_PAGE)
            .nth(paging.page - 1)
            .unwrap_or_default(),
    )
    .await?;
    let captions = captions_page(&core, study, found).await?;
    Ok(page(|| {
        captions.list(&staff.frame, &search, &query, paging)
    }))
}

/// Shows all captions of one photo side by side.
async fn show_photo(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<ImageId>>,
) -> Result<Response> {
    let found = captions::of_image(&core, &study, id).await?;
    let captions = captions_page(&core, study, found).await?;
    Ok(page(|| captions.side_by_side(&staff.frame)))
}

/// Loads what a page needs beside the captions themselves.
async fn captions_page(core: &Core, study: Study, captions: Vec<Caption>) -> Result<Captions> {
    let lexicon = queue::lexicon(core, &study).await?;
    let conditions = study::condition_names(core, &study).await?;
    Ok(Captions {
        study,
        finder: lexicon.finder(),
        conditions,
        captions,
    })
}
