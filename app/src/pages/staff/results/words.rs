//! The words that differ between conditions, and the types that models suggest.

use leptos::prelude::*;
use tacit_domain::models::lists::Suggestion;
use tacit_domain::results::Results;
use tacit_domain::results::texts::WordResults;
use tacit_domain::study::Study;
use tacit_domain::vocabulary::{WordDifference, most_telling};
use tacit_domain::words::plural;

use crate::components::fields::{Field, hidden_fields};
use crate::components::html::Prerender;
use crate::components::marked::marked;
use crate::components::notice::refusal;
use crate::components::parts::Empty;
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

/// The name of the fields that hold a new type's keywords.
pub const WORD_FIELD: &str = "word";

pub struct WordsPage {
    pub study: Study,
    pub results: Results,
    pub suggestions: Vec<Suggestion>,
    /// The reader's choices, already escaped.
    pub query: String,
    pub error: Option<String>,
    /// The fields of a form that was refused.
    pub typed: Vec<(String, String)>,
}

/// Renders the words that each of two sides uses more, each with a box to tick. `typed` holds the ticks so far.
pub fn tickable(names: [&str; 2], all: &[WordDifference], typed: &[(String, String)]) -> AnyView {
    let side = |is_first: bool| {
        let row = |one: &WordDifference| {
            let [first, second, p] = one.figures().map(|figure| figure.to_string());
            let is_ticked = typed
                .iter()
                .any(|(name, word)| name == WORD_FIELD && *word == one.word);
            let word = view! {
                <label class="check">
                    <input
                        type="checkbox"
                        name=WORD_FIELD
                        value=one.word.clone()
                        checked=is_ticked
                    />
                    <bdi translate="no">{one.word.clone()}</bdi>
                </label>
            };
            cells![
                word,
                first,
                second,
                p,
                view! { <span class="example" dir="auto" translate="no" inner_html=marked(&one.marked_example())></span> }
            ]
        };
        let rows: Vec<_> = most_telling(all)
            .filter(|one| one.is_more_in_first() == is_first)
            .map(row)
            .collect();
        let [more, less] = if is_first {
            names
        } else {
            [names[1], names[0]]
        };
        let title = format!("More in “{more}” than in “{less}”");
        let columns = [
            Column::text("Word"),
            Column::number(names[0].to_owned()),
            Column::number(names[1].to_owned()),
            Column::number("p (adjusted)"),
            Column::text("Example"),
        ];
        (!rows.is_empty()).then(|| {
            (
                view! { <h2>{title.clone()}</h2> },
                table(title, columns, rows),
            )
        })
    };
    if all.is_empty() {
        return view! {
            <p class="notice plain">
                {format!(
                    "No word differs clearly between “{}” and “{}”.",
                    names[0],
                    names[1],
                )}
            </p>
        }
        .prerender();
    }
    [true, false].map(side).prerender()
}

/// Renders the field for a new type's name, and the button that makes it.
pub fn new_type_controls(typed: &[(String, String)]) -> AnyView {
    let name = typed
        .iter()
        .find(|(field, _)| field == "name")
        .map_or("", |(_, name)| name);
    view! {
        {Field::new("name", "Name, if not the first word").value(name).text()}
        <button class="primary">"Make the ticked words a type"</button>
    }
    .prerender()
}

impl WordsPage {
    pub fn page(self, frame: &Frame) -> Page {
        let body = (
            refusal(self.error.clone()),
            self.words(),
            self.suggestions(frame),
        );
        frame.study_page(&self.study, Tab::Words, body.prerender())
    }

    fn words(&self) -> AnyView {
        let results = &self.results;
        if let Some(reason) = results.why_no_words() {
            return view! {
                <Empty title="No words to show">
                    <p>{reason}</p>
                </Empty>
            }
            .prerender();
        }
        let by_condition = results.words.iter().flat_map(|words| &words.by_condition);
        let tables = by_condition.map(|(index, found)| {
            tickable(
                [results.conditions[*index].label(), results.baseline_label()],
                found,
                &self.typed,
            )
        });
        let csv = format!(
            "{}?{}",
            routes::RESULT_FILE.path(&self.study.settings.slug, "words.csv"),
            self.query
        );
        view! {
            <form method="post" class="words">
                <p class="muted">
                    "The figures are uses in 1,000 words. Tick words that belong together to make them a type, which reviewers then judge. It is marked as exploratory. "
                    <a href=csv>"Download all as CSV"</a>
                </p>
                {tables.collect_view()}
                <p class="hint">{WordResults::method()}</p>
                <div class="save-bar filters">{new_type_controls(&self.typed)}</div>
            </form>
        }
        .prerender()
    }

    fn suggestions(&self, frame: &Frame) -> Option<AnyView> {
        let row = |one: &Suggestion| {
            let fields = one
                .keywords
                .iter()
                .map(|word| (WORD_FIELD.to_owned(), word.clone()))
                .chain([("name".into(), one.name.clone())]);
            let add = (!self
                .results
                .type_names
                .iter()
                .any(|known| *known == *one.name))
            .then(|| {
                view! {
                    <form method="post" class="inline">
                        {hidden_fields(fields.collect())}
                        <button aria-label=format!("Add {}", one.name)>"Add"</button>
                    </form>
                }
            });
            cells![
                one.name.clone(),
                one.keywords.join(", "),
                format!("{}, for {}", one.model, plural(one.times, "caption")),
                add.map_or_else(|| "The study has it.".prerender(), Prerender::prerender)
            ]
        };
        if self.suggestions.is_empty() {
            let models = routes::MODELS.path(&self.study.settings.slug);
            return frame.has_models.then(|| {
                view! {
                    <p>
                        <a href=models>"Have a model suggest types"</a>
                    </p>
                }
                .prerender()
            });
        }
        let title = "Types that a model suggests";
        let columns = ["Type", "Keywords", "Suggested by", "As a type"].map(Column::text);
        let view = view! {
            <h2>{title}</h2>
            {table(title, columns, self.suggestions.iter().map(row))}
            <p class="hint">
                "Nobody has checked these. One that you add is exploratory, and you can change its keywords under Set-up."
            </p>
        };
        Some(view.prerender())
    }
}
