//! Simulated enterprises, their rule engine, predictors that learn or discover how they behave, and agents that act on
//! them. `docs/gym.md` and `docs/agents.md` describe them. Internal to cascadeboard: not a stable API.

mod action;
pub mod agents;
mod catalogue;
mod chat;
mod draw;
mod engine;
mod error;
mod folder;
mod generate;
mod gym;
mod predictors;
mod query;
mod rollout;
mod run;
mod sandbox;
mod transition;
mod user;
pub mod world;

pub use action::Action;
pub use error::Error;
pub use folder::Split;
pub use generate::{GenerateOptions, Generated, generate};
pub use gym::Gym;
pub use predictors::{HeldOut, Method, predict_held_out};
pub use query::{Instance, QUERY_GUIDE, QUERY_TOOL};
pub use rollout::{Rollout, Step};
pub use run::{PredictOptions, draw_trajectories, group_trajectories};
