//! The API, the pages and the command line, tested as their users meet them.

mod access;
mod agents;
mod app;
mod commands;
mod costs;
mod deciding;
mod durability;
mod experiments;
mod exploring;
mod imports;
mod pages;
mod predicting;
mod progress;
mod questions;
mod real_data;
mod reviews;
mod servicenow;
mod snapshots;
mod tasks;
mod truthful;
mod views;
