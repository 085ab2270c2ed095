//! One reader a format.

pub mod action_judge;
pub mod anthropic_batch;
pub mod inspect;
pub mod lm_eval;
pub mod openai_batch;
pub mod wow;
