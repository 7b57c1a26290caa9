//! Benchmarks.

mod benchmark;
mod console;
mod model;
mod overview;
mod responses;
mod run;

use tacit_app::routes;

use crate::http::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::BENCHMARKS, overview::show)
        .post(routes::BENCHMARKS, overview::upload)
        .get(routes::BENCHMARKS_FILE, overview::download)
        .get(routes::BENCHMARK_RUN, run::show)
        .post(routes::BENCHMARK_RUN, run::start)
        .get(routes::BENCHMARK, benchmark::show)
        .post(routes::BENCHMARK, benchmark::remove)
        .get(routes::BENCHMARK_FILE, benchmark::download)
        .post(routes::BENCHMARK_ANSWERS, benchmark::upload_answers)
        .get(routes::MODEL_ANSWERS, model::show)
        .post(routes::MODEL_ANSWERS, model::change)
        .get(routes::BENCHMARK_CONSOLE, console::show)
        .post(routes::BENCHMARK_CONSOLE, console::answer)
}
