//! A model's replies, each with how it was read and a form that corrects the reading.

use leptos::prelude::*;
use serde::Deserialize;
use tacit_domain::benchmarks::{Item, Options, Reading};
use tacit_domain::words::{grouped, truncate};

use super::parts::{item_card, marked_option};
use crate::components::fields::{Field, hidden_fields};
use crate::components::html::Prerender;
use crate::components::paging::Paging;
use crate::components::parts::badge;
use crate::pages::staff::frame::nav_link;

const PER_PAGE: usize = 24;
/// A longer reply is folded after this many characters.
const CHARACTERS_SHOWN: usize = 600;

/// The value of a form that says that a reply chose no option.
pub const NO_OPTION: &str = "none";

/// Which of a model's answers are listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum List {
    #[default]
    Wrong,
    Unreadable,
    Unscored,
    Right,
    Corrected,
}

impl List {
    const ALL: [Self; 5] = [
        Self::Wrong,
        Self::Unreadable,
        Self::Unscored,
        Self::Right,
        Self::Corrected,
    ];

    pub fn query(self) -> &'static str {
        match self {
            Self::Wrong => "list=wrong",
            Self::Unreadable => "list=unreadable",
            Self::Unscored => "list=unscored",
            Self::Right => "list=right",
            Self::Corrected => "list=corrected",
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Wrong => "Wrong choices",
            Self::Unreadable => "Unreadable, and counted as wrong",
            Self::Unscored => "Refused or failed",
            Self::Right => "Right",
            Self::Corrected => "Corrected",
        }
    }

    fn holds(self, reading: &Reading, item: &Item) -> bool {
        match self {
            Self::Wrong => reading.choice().is_some_and(|choice| choice != item.gold),
            Self::Unreadable => reading.is_scored() && reading.choice().is_none(),
            Self::Unscored => !reading.is_scored(),
            Self::Right => reading.choice() == Some(item.gold),
            Self::Corrected => reading.correction.is_some(),
        }
    }
}

pub(super) struct Readings<'a> {
    /// The address of the model's page.
    pub address: String,
    pub items: &'a [Item],
    pub all: &'a [Reading],
    pub list: List,
    pub page: Option<usize>,
}

impl Readings<'_> {
    pub fn view(&self) -> AnyView {
        let listed = self.in_list(self.list);
        let paging = Paging::new(self.page, PER_PAGE, listed.len());
        let page = paging.rows().start / PER_PAGE + 1;
        let action = format!("{}?{}&page={page}", self.address, self.list.query());
        let cards: Vec<_> = listed
            .iter()
            .skip(paging.rows().start)
            .take(PER_PAGE)
            .map(|reading| card(&self.items[reading.item], reading, &action))
            .collect();
        let tab = |list: List| {
            let count = self.in_list(list).len();
            let is_rare = matches!(list, List::Unscored | List::Corrected);
            (count > 0 || !is_rare || list == self.list).then(|| {
                nav_link(
                    format!("{}?{}#answers", self.address, list.query()),
                    format!("{} ({})", list.label(), grouped(count)),
                    list == self.list,
                )
            })
        };
        view! {
            <h2 id="answers">"Its answers"</h2>
            <nav class="tabs" aria-label="Answers">
                {List::ALL.into_iter().filter_map(tab).collect_view()}
            </nav>
            <ul class="items">{cards}</ul>
            {paging.links(self.list.query())}
        }
        .prerender()
    }

    fn in_list(&self, list: List) -> Vec<&Reading> {
        let is_listed = |reading: &&Reading| list.holds(reading, &self.items[reading.item]);
        self.all.iter().filter(is_listed).collect()
    }
}

fn card(item: &Item, reading: &Reading, action: &str) -> AnyView {
    let chosen = match reading.choice() {
        Some(choice) if choice == item.gold => None,
        Some(choice) => Some(marked_option(
            "warn",
            "chosen",
            &item.options.texts()[choice],
        )),
        None if reading.correction.is_some() => Some(marked_option("warn", "chosen", "no option")),
        None => Some(view! { <p>{badge("warn", reading.outcome.label())}</p> }.prerender()),
    };
    let corrected = reading.correction.as_ref().map(|correction| {
        view! { <p class="hint">{format!("Corrected by {}", correction.by)}</p> }.prerender()
    });
    let reply = (!reading.text.is_empty()).then(|| {
        (
            reply_text(&reading.text),
            correction_form(item, reading, action),
        )
            .prerender()
    });
    item_card(item, (chosen, corrected, reply).prerender())
}

fn reply_text(text: &str) -> AnyView {
    let start = truncate(text, CHARACTERS_SHOWN);
    let rest = (start.len() < text.len()).then(|| {
        view! {
            <details>
                <summary>"The rest of the reply"</summary>
                <pre class="raw-reply">{text[start.len()..].to_owned()}</pre>
            </details>
        }
    });
    view! {
        <pre class="raw-reply">{start.to_owned()}</pre>
        {rest}
    }
    .prerender()
}

/// Offers the options under the letters that the model was given for them.
fn correction_form(item: &Item, reading: &Reading, action: &str) -> AnyView {
    let texts = item.options.texts();
    let has_letters = !item.options.are_counts();
    let mut options = vec![(NO_OPTION.to_owned(), "No option".to_owned())];
    for (shown_at, choice) in reading.order(texts.len()).into_iter().enumerate() {
        let text = if has_letters {
            format!("({}) {}", Options::letter(shown_at), texts[choice])
        } else {
            texts[choice].clone()
        };
        options.push((choice.to_string(), text));
    }
    let menu = Field::new("choice", "The reply chose")
        .id(format!("choice-{}", item.position))
        .value(
            reading
                .choice()
                .map_or(NO_OPTION.into(), |choice| choice.to_string()),
        )
        .select(options);
    let undo = reading.correction.is_some().then(|| {
        view! {
            <button class="quiet" name="action" value="uncorrect">
                "Take the correction back"
            </button>
        }
    });
    view! {
        <details>
            <summary>"Correct the reading"</summary>
            <form method="post" action=action.to_owned()>
                {hidden_fields(vec![("item".into(), item.position.to_string())])}
                {menu}
                <div class="actions">
                    <button name="action" value="correct">
                        "Save"
                    </button>
                    {undo}
                </div>
            </form>
        </details>
    }
    .prerender()
}
