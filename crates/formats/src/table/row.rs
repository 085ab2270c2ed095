//! One row of a table, with the column of each cell.

use cascadeboard_model::Text;
use indexmap::IndexMap;

use super::{
    columns::{Column, Role},
    spelling::unescaped,
};

#[derive(Clone, Copy)]
pub struct Row<'r> {
    pub columns: &'r IndexMap<String, Column>,
    pub layout: &'r [u32],
    pub cells: &'r [Text],
    /// The export guards cells that a spreadsheet would take for formulas.
    pub is_guarded: bool,
    /// The cells come from JSON, whose `null` and `NaN` arrive empty.
    pub is_json: bool,
}

impl<'r> Row<'r> {
    /// Each cell, with its column's position.
    pub fn iter(self) -> impl Iterator<Item = (u32, &'r str)> {
        self.layout.iter().zip(self.cells).map(move |(&column, cell)| match cell.as_str() {
            "" if self.is_json && self.columns[column as usize].role == Some(Role::Score) => (column, "NaN"),
            cell => (column, if self.is_guarded { unescaped(cell) } else { cell }),
        })
    }

    /// The trimmed cell of the first column that `is_wanted`, or else nothing.
    pub fn find(self, is_wanted: impl Fn(&Column) -> bool) -> &'r str {
        self.iter().find(|(column, _)| is_wanted(&self.columns[*column as usize])).map_or("", |(_, text)| text.trim())
    }

    pub fn cell(self, role: Role) -> &'r str {
        self.find(|column| column.role == Some(role))
    }

    pub fn checkpoint(self) -> &'r str {
        self.find(|column| column.key == "internal_checkpoint")
    }

    pub fn user(self) -> &'r str {
        let mut names = super::users::KEYS.iter().map(|key| self.find(|column| column.key == *key));
        names.find(|name| !name.is_empty()).unwrap_or_default()
    }
}
