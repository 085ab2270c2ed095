//! Tasks with goals and policies, and the agents that attempt them. `docs/agents.md` describes them.
//!
//! An agent gets a [`History`], and reaches a task's true records and rules only through `environment` and `foresight`.

mod check;
mod environment;
mod foresight;
mod history;
mod judge;
mod judge_benchmark;
mod options;
mod planner;
mod run;
mod strategy;
mod tasks;
mod tool_use;

pub use environment::{Environment, Reply};
pub use history::{Briefing, History};
pub use judge_benchmark::JUDGE_BENCHMARK;
pub use options::{AgentOptions, Observe, Strategy};
pub use run::draw_tasks;
pub use strategy::{Judgement, Roles, Stopped, play};
pub use tasks::{AgentTask, TaskOptions, WrittenTasks};
pub use tool_use::{FINISH, Intent, ToolUse, tool_names};
