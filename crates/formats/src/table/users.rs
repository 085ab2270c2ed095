//! Who wrote an audit row. Names match whatever their case, as they do in ServiceNow.

use cascadeboard_model::quoted;

use crate::Warnings;

/// The columns that name the writer. The first that is filled counts.
pub const KEYS: [&str; 2] = ["user", "sys_created_by"];

/// Whether `user` is an account whose writes follow from other users' actions.
pub fn is_system(user: &str, system_users: &[String]) -> bool {
    user.eq_ignore_ascii_case("system") || system_users.iter().any(|name| name.eq_ignore_ascii_case(user))
}

/// The users whose rows are left out, each with how many were.
pub struct IgnoredUsers<'o>(Vec<(&'o str, usize)>);

impl<'o> IgnoredUsers<'o> {
    pub fn new(names: &'o [String]) -> Self {
        Self(names.iter().map(|name| (name.trim(), 0)).collect())
    }

    pub fn leaves_out<'r>(&mut self, user: impl Fn() -> &'r str) -> bool {
        let ignored = self.0.iter_mut().filter(|(name, _)| name.eq_ignore_ascii_case(user()));
        ignored.map(|(_, rows)| *rows += 1).count() > 0
    }

    pub fn rows(&self) -> usize {
        self.0.iter().map(|(_, rows)| rows).sum()
    }

    pub fn report(&self, warnings: &mut Warnings) {
        for &(name, rows) in &self.0 {
            match rows {
                0 => warnings.add(&format!("no row is by the ignored user {}", quoted(name))),
                _ => warnings.add_times(&format!("a row by {} was left out", quoted(name)), rows),
            }
        }
    }
}
