//! An axum router that can list its routes.

use axum::Router;
use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{get, post};
use tacit_app::routes::Route;

use super::App;

#[derive(Default)]
pub(super) struct Routes {
    router: Router<App>,
    table: Vec<(Method, &'static str)>,
}

impl Routes {
    pub fn get<const N: usize, T: 'static>(
        mut self,
        route: Route<N>,
        handler: impl Handler<T, App>,
    ) -> Self {
        self.table.push((Method::GET, route.pattern()));
        Self {
            router: self.router.route(route.pattern(), get(handler)),
            ..self
        }
    }

    pub fn post<const N: usize, T: 'static>(
        mut self,
        route: Route<N>,
        handler: impl Handler<T, App>,
    ) -> Self {
        self.table.push((Method::POST, route.pattern()));
        Self {
            router: self.router.route(route.pattern(), post(handler)),
            ..self
        }
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            router: self.router.merge(other.router),
            table: [self.table, other.table].concat(),
        }
    }

    pub fn into_router(self) -> Router<App> {
        self.router
    }

    pub fn into_table(self) -> Vec<(Method, &'static str)> {
        self.table
    }
}
