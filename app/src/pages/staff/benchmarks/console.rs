//! The console in which staff answer items, one key for each.

use leptos::prelude::*;
use tacit_domain::benchmarks::Benchmark;
use tacit_domain::benchmarks::console::{BlindItem, KeyedOption, Turn};

use crate::components::fields::hidden_fields;
use crate::components::html::Prerender;
use crate::components::parts::{Empty, meter, photo};
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section};
use crate::routes;

pub fn page(frame: &Frame, benchmark: &Benchmark, turn: &Turn) -> Page {
    let current = turn.upcoming.first();
    let next = turn.upcoming.get(1);
    // `public/answering.js` shows this as soon as the current item is answered.
    let next_html = current.zip(next).map(|(current, next)| {
        let last = Some(current.position);
        form_content(frame, benchmark, Some(next), turn.answered + 1, last).to_html()
    });
    let body = view! {
        <div class="heading">
            <h1>{benchmark.name.to_string()}</h1>
            <span class="muted">
                "Items come in a random order. Guess if you cannot tell, as a model must. You can stop at any time."
            </span>
        </div>
        <form method="post" class="answering" data-next=next_html>
            {form_content(frame, benchmark, current, turn.answered, turn.last)}
            {next.map(|next| view! { <div hidden>{photo(&next.photo, "")}</div> })}
        </form>
    };
    frame
        .page(
            Section::Benchmarks,
            &format!("Answer items · {}", benchmark.name),
            body.prerender(),
        )
        .with_first_script("answering.js")
}

/// Renders an item, or the end, for someone who has `answered` so many, the `last` of them being this one.
fn form_content(
    frame: &Frame,
    benchmark: &Benchmark,
    item: Option<&BlindItem>,
    answered: usize,
    last: Option<usize>,
) -> AnyView {
    let undo = last.map(|item| {
        view! {
            <button class="minor" name="undo" value=item aria-keyshortcuts="Z">
                "Undo"
                <kbd aria-hidden="true">"Z"</kbd>
            </button>
        }
        .prerender()
    });
    let content = match item {
        Some(item) => question(
            item,
            meter("Items answered", answered, benchmark.item_count),
            undo,
        ),
        None => view! {
            <Empty title="You have answered every item">
                <p>
                    <a href=routes::BENCHMARKS.path()>"Back to the benchmarks"</a>
                </p>
                {undo}
            </Empty>
        }
        .prerender(),
    };
    let fields = vec![
        ("benchmark".into(), benchmark.id.to_string()),
        ("person".into(), frame.user.name.to_string()),
    ];
    (hidden_fields(fields), content).prerender()
}

fn question(item: &BlindItem, progress: AnyView, undo: Option<AnyView>) -> AnyView {
    let button = |KeyedOption { choice, key, text }| {
        view! {
            <button name="choice" value=choice aria-keyshortcuts=key.to_string()>
                <kbd aria-hidden="true">{key.to_string()}</kbd>
                <bdi translate="no">{text}</bdi>
            </button>
        }
    };
    let asked = item
        .options
        .question()
        .unwrap_or("Which caption fits the photo best?");
    view! {
        <div class="card console">
            <div class="photo">{photo(&item.photo, "The photo to choose a caption for")}</div>
            <div>
                <p class="console-state">{progress}</p>
                <h2 dir="auto">{asked.to_owned()}</h2>
                <input type="hidden" name="item" value=item.position />
                <div class="options">
                    {item.keyed_options().into_iter().map(button).collect_view()}
                </div>
                {undo}
            </div>
        </div>
    }
    .prerender()
}
