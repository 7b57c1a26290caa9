//! An axum router that can list its routes.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::routing::{MethodFilter, on};
use tacit_app::routes::Route;

use super::App;
use super::handler::{AnyHandler, Handler};

#[derive(Default)]
pub(super) struct Routes {
    router: Router<App>,
    table: Vec<(Method, &'static str)>,
}

impl Routes {
    pub fn get<const N: usize, T>(self, route: Route<N>, handler: impl Handler<T>) -> Self {
        self.with(Method::GET, route.pattern(), handler.into_any())
    }

    pub fn post<const N: usize, T>(self, route: Route<N>, handler: impl Handler<T>) -> Self {
        self.with(Method::POST, route.pattern(), handler.into_any())
    }

    fn with(mut self, method: Method, pattern: &'static str, handler: AnyHandler) -> Self {
        let filter = MethodFilter::try_from(method.clone()).expect("it is GET or POST");
        let respond = move |State(app): State<App>, request: Request| handler(app, request);
        self.table.push((method, pattern));
        Self {
            router: self.router.route(pattern, on(filter, respond)),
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
