//! Writing this crate's own values as JSON.

use cascadeboard_model::Json;
use serde::Serialize;

pub fn text(value: &impl Serialize) -> String {
    Json::of(value).into()
}
