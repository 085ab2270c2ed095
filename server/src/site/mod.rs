//! The pages, the forms that they post, and their assets.

mod assets;
mod forms;
mod import;
mod pages;
mod render;
mod reviews;
mod shares;
mod sign_in;
mod triage;

pub use pages::not_found;
pub use sign_in::refusal;

use crate::{auth::Routes, state::AppState};

pub fn routes() -> Routes<AppState> {
    render::prepare();
    pages::routes()
        .merge(forms::routes())
        .merge(triage::routes())
        .merge(reviews::routes())
        .merge(import::routes())
        .merge(sign_in::routes())
        .merge(shares::routes())
        .merge(assets::routes())
}
