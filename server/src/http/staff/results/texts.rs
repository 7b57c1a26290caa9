//! The pages that read a study's captions: its words and its objects, and the types that follow from them.

use axum::Form;
use axum::extract::{Query, RawQuery, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::components::paging::Paging;
use tacit_app::pages::staff::results::objects::{self, CategoryPage};
use tacit_app::pages::staff::results::words::{WORD_FIELD, WordsPage};
use tacit_app::routes;
use tacit_domain::results::Choices;
use tacit_domain::results::texts::Reading;
use tacit_domain::study::Study;
use tacit_service::results::omitted;
use tacit_service::study::exploratory;
use tacit_service::{Core, Result, models, results};

use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher};
use crate::http::staff::{FormFields, notices, value};

const PHOTOS_PER_PAGE: usize = 24;

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::WORDS, show_words)
        .post(routes::WORDS, add_type)
        .get(routes::OBJECTS, show_objects)
        .post(routes::CONFIRM, confirm)
}

async fn words_page(
    core: &Core,
    study: Study,
    choices: Choices,
    query: Option<String>,
) -> Result<WordsPage> {
    Ok(WordsPage {
        results: results::with_texts(core, &study, choices, Reading::WORDS).await?,
        suggestions: models::suggested(core, &study).await?,
        study,
        query: query.unwrap_or_default(),
        error: None,
        typed: Vec::new(),
    })
}

async fn show_words(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(choices): Query<Choices>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let words = words_page(&core, study, choices, query).await?;
    Ok(page(|| words.page(&staff.frame)))
}

async fn add_type(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(choices): Query<Choices>,
    RawQuery(query): RawQuery,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    match refusal(add_ticked(&staff, &core, &study, &fields, true).await)? {
        Ok(response) => Ok(response),
        Err(error) => {
            let words = WordsPage {
                error: Some(error),
                typed: fields,
                ..words_page(&core, study, choices, query).await?
            };
            Ok(refused(|| words.page(&staff.frame)))
        }
    }
}

/// Makes a type of the form's words, and leads to the study's keywords.
pub(crate) async fn add_ticked(
    staff: &Researcher,
    core: &Core,
    study: &Study,
    fields: &FormFields,
    is_exploratory: bool,
) -> Result<Response> {
    let words: Vec<_> = fields
        .iter()
        .filter(|(name, _)| name == WORD_FIELD)
        .map(|(_, word)| word.clone())
        .collect();
    let name = Some(value(fields, "name").trim())
        .filter(|name| !name.is_empty())
        .unwrap_or(value(fields, WORD_FIELD));
    let applied =
        exploratory::add_type(core, &staff.actor(), study, name, &words, is_exploratory).await?;
    let notice = notices::of_change(
        &format!(
            "Added the type “{}”. Write its guide in the last filled card below, and then review its hits.",
            name.to_lowercase()
        ),
        applied,
    );
    staff
        .report(&routes::LEXICON.path(&study.settings.slug), notice)
        .await
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CategoryQuery {
    category: Option<String>,
    by_model: bool,
    page: Option<usize>,
}

async fn show_objects(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(choices): Query<Choices>,
    Query(asked): Query<CategoryQuery>,
    Query(mut fields): Query<FormFields>,
) -> Result<Response> {
    fields.retain(|(name, _)| name != "page");
    let query = routes::query(
        fields
            .iter()
            .map(|(name, value)| (name.as_str(), value.clone())),
    );
    let Some(category) = asked.category else {
        let results = results::with_texts(&core, &study, choices, Reading::OBJECTS).await?;
        return Ok(page(|| {
            objects::page(&staff.frame, &study, &results, &query)
        }));
    };
    let mut paging = Paging::new(None, PHOTOS_PER_PAGE, 0);
    let rows = |total| {
        paging = Paging::new(asked.page, PHOTOS_PER_PAGE, total);
        paging.rows()
    };
    let photos = omitted::in_study(
        &core,
        &study,
        &choices,
        category.clone(),
        asked.by_model,
        rows,
    )
    .await?;
    Ok(page(|| {
        CategoryPage {
            study,
            category,
            by_model: asked.by_model,
            photos,
            paging,
            query,
        }
        .page(&staff.frame)
    }))
}

async fn confirm(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let fresh = exploratory::confirm(&core, &staff.actor(), &study, value(&fields, "type")).await?;
    staff
        .report(
            &routes::PLAN.path(&fresh.settings.slug),
            Notice::done(exploratory::next_step(&study, &fresh)),
        )
        .await
}
