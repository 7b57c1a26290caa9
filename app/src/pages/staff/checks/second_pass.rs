//! The card that sets a second pass up, and leads to what has come of it.

use leptos::prelude::*;
use tacit_domain::study::Study;
use tacit_domain::tasks::Task;
use tacit_domain::words::plural;

use crate::components::html::Prerender;
use crate::components::parts::post_button;
use crate::pages::staff::frame::state_badge;
use crate::routes;

#[derive(Clone, Debug, Default)]
pub struct SecondPass {
    /// The studies whose workers check its captions.
    pub checks: Vec<Study>,
    /// The studies whose workers guess their photos.
    pub guesses: Vec<Study>,
    /// So many captions are wrong or set aside, and their photos are not yet collected again.
    pub lost: usize,
}

impl SecondPass {
    pub(crate) fn view(
        &self,
        study: &Study,
        links_to_console: bool,
        offers_guess: bool,
    ) -> AnyView {
        let slug = &study.settings.slug;
        let check = |check: &Study| {
            let slug = &check.settings.slug;
            view! {
                <a href=routes::STUDY
                    .path(slug)>{slug.to_string()}" "{state_badge(check.state, false)}</a>
            }
        };
        let about = if self.checks.is_empty() {
            view! {
                <p class="muted">
                    "People can say of each caption that it is right or wrong, or correct it. The text as written stays."
                </p>
            }.prerender()
        } else {
            view! {
                <p class="chips">
                    <span>"Checked in:"</span>
                    {self.checks.iter().map(check).collect_view()}
                </p>
            }
            .prerender()
        };
        let guessed = (!self.guesses.is_empty()).then(|| {
            view! {
                <p class="chips">
                    <span>"Guessed in:"</span>
                    {self.guesses.iter().map(check).collect_view()}
                </p>
            }
        });
        let guess = offers_guess.then(|| {
            post_button(
                routes::NEW_GUESS.path(slug),
                ("action", "create"),
                "",
                "Have workers guess the photos",
            )
        });
        let set_up = if self.checks.is_empty() {
            "Have workers check them"
        } else {
            "Set up another check"
        };
        let again = (self.lost > 0).then(|| {
            view! {
                <form method="post" action=routes::COLLECT_AGAIN.path(slug) class="inline">
                    <button title="Their captions are wrong or set aside">
                        {format!("Collect {} again", plural(self.lost, "photo"))}
                    </button>
                </form>
            }
        });
        view! {
            <section class="card next-step second-pass">
                <div>
                    <h2>"Second pass"</h2>
                    {about}
                    {guessed}
                </div>
                <div class="actions">
                    {again}
                    {links_to_console
                        .then(|| {
                            view! {
                                <a class="button" href=routes::CHECKS.path(slug)>
                                    "Check them yourself"
                                </a>
                            }
                        })}
                    {post_button(routes::NEW_CHECK.path(slug), ("action", "create"), "", set_up)}
                    {guess}
                </div>
            </section>
        }
        .prerender()
    }
}

/// Leads from a check to the study that it checks, and offers a further round on its edits.
pub(crate) fn of_check(check: &Study, checked: &Study) -> AnyView {
    let slug = &checked.settings.slug;
    if check.settings.task == Task::Guess {
        return view! {
            <section class="card next-step second-pass">
                <p>
                    "Its workers guess the photos from the captions of "
                    <a href=routes::STUDY.path(slug)>{slug.to_string()}</a>"."
                </p>
                <a class="button" href=routes::LOOKALIKES.path(&check.settings.slug)>
                    "See the lookalikes"
                </a>
            </section>
        }
        .prerender();
    }
    let what = if check.settings.source == *slug {
        "Its workers check the captions of ".into()
    } else {
        format!(
            "Its workers check what “{}” has edited in the captions of ",
            check.settings.source
        )
    };
    let again = (check.state.has_opened()).then(|| {
        post_button(
            routes::NEW_CHECK.path(&check.settings.slug),
            ("action", "create"),
            "",
            "Have its edits checked",
        )
    });
    view! {
        <section class="card next-step second-pass">
            <p>{what}<a href=routes::STUDY.path(slug)>{slug.to_string()}</a>"."</p>
            <div class="actions">
                <a class="button" href=routes::CHECKS.path(slug)>
                    "See edits and disputes"
                </a>
                {again}
            </div>
        </section>
    }
    .prerender()
}
