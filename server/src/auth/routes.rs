//! A router on which every route is added together with the clearance that it needs.

use std::collections::{HashMap, HashSet};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    handler::Handler,
    http::Method,
    routing::{MethodRouter, get, post},
};
use cascadeboard_board::access::Clearance;
use cascadeboard_model::Keyword;
use utoipa::openapi::{OpenApi, PathItem, extensions::ExtensionsBuilder, path::Operation};
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

/// What the routes declared. A route is known by the pattern that the router matches, such as `/b/{b}`.
#[derive(Default)]
pub struct Policy {
    clearances: HashMap<(Method, String), Clearance>,
    assets: HashSet<String>,
}

impl Policy {
    /// Closed by default: a method or a route that declared nothing needs an admin.
    pub fn needed(&self, method: &Method, route: &str) -> Clearance {
        let method = if method == Method::HEAD { Method::GET } else { method.clone() };
        self.clearances.get(&(method, route.into())).copied().unwrap_or(Clearance::Admin)
    }

    pub fn is_asset(&self, route: &str) -> bool {
        self.assets.contains(route)
    }
}

pub struct Routes<S> {
    router: OpenApiRouter<S>,
    policy: Policy,
}

impl<S: Clone + Send + Sync + 'static> Routes<S> {
    pub fn new() -> Self {
        Self { router: OpenApiRouter::default(), policy: Policy::default() }
    }

    pub fn get<T: 'static>(self, path: &str, clearance: Clearance, handler: impl Handler<T, S>) -> Self {
        self.route(Method::GET, path, clearance, get(handler))
    }

    pub fn post<T: 'static>(self, path: &str, clearance: Clearance, handler: impl Handler<T, S>) -> Self {
        self.route(Method::POST, path, clearance, post(handler))
    }

    /// A static file. Anyone may get it, and their token or cookies are not looked up.
    pub fn asset<T: 'static>(mut self, path: &str, handler: impl Handler<T, S>) -> Self {
        self.policy.assets.insert(path.into());
        self.get(path, Clearance::Anyone, handler)
    }

    fn route(mut self, method: Method, path: &str, clearance: Clearance, handler: MethodRouter<S>) -> Self {
        self.policy.clearances.insert((method, path.into()), clearance);
        Self { router: self.router.route(path, handler), ..self }
    }

    /// A route of the API, from `routes!(handler)`. The OpenAPI document gives its least role as `x-role`.
    pub fn operation(mut self, clearance: Clearance, (schemas, mut paths, handler): UtoipaMethodRouter<S>) -> Self {
        let role = clearance.max(Clearance::Read).key();
        for (path, item) in &mut paths.paths {
            for (method, operation) in operations_of(item) {
                operation.extensions = Some(ExtensionsBuilder::new().add("x-role", role).build());
                self.policy.clearances.insert((method, path.clone()), clearance);
            }
        }
        Self { router: self.router.routes((schemas, paths, handler)), ..self }
    }

    /// Lifts the limit on bodies from the routes added so far. An upload has a limit of its own.
    pub fn without_body_limit(self) -> Self {
        Self { router: self.router.layer(DefaultBodyLimit::disable()), ..self }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.policy.clearances.extend(other.policy.clearances);
        self.policy.assets.extend(other.policy.assets);
        Self { router: self.router.merge(other.router), ..self }
    }

    pub fn under(self, prefix: &str) -> Self {
        let Policy { clearances, assets } = self.policy;
        let moved = |path: String| format!("{prefix}{path}");
        let policy = Policy {
            clearances: clearances
                .into_iter()
                .map(|((method, path), needed)| ((method, moved(path)), needed))
                .collect(),
            assets: assets.into_iter().map(moved).collect(),
        };
        Self { router: OpenApiRouter::default().nest(prefix, self.router), policy }
    }

    /// The router checks nothing by itself. `router.rs` puts the guard before it.
    pub fn into_parts(self) -> (Router<S>, Policy) {
        (self.router.into(), self.policy)
    }

    pub fn into_openapi(self) -> OpenApi {
        self.router.into_openapi()
    }
}

pub fn operations_of(item: &mut PathItem) -> impl Iterator<Item = (Method, &mut Operation)> {
    let operations = [
        (Method::GET, &mut item.get),
        (Method::POST, &mut item.post),
        (Method::PUT, &mut item.put),
        (Method::PATCH, &mut item.patch),
        (Method::DELETE, &mut item.delete),
    ];
    operations.into_iter().filter_map(|(method, operation)| Some((method, operation.as_mut()?)))
}
