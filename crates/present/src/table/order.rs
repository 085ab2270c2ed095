//! Sorting a table by a column, as the `order` parameter asks.

use std::cmp::Ordering;

use cascadeboard_model::natural_order;

use super::Table;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SortOrder {
    pub column: usize,
    pub descending: bool,
}

impl Table {
    /// The value of the `order` parameter that asks for `order`, such as `-leaderboard.Failed`.
    pub fn order_key(&self, SortOrder { column, descending }: SortOrder) -> String {
        format!("{}{}.{}", if descending { "-" } else { "" }, self.name, self.columns[column].label)
    }

    /// Sorts the rows if `key` names a column of this table, and returns that order.
    pub fn sort_by_key(&mut self, key: Option<&str>) -> Option<SortOrder> {
        let key = key.filter(|_| !self.fixed_order)?;
        let order = (0..self.columns.len())
            .flat_map(|column| [false, true].map(|descending| SortOrder { column, descending }))
            .find(|order| self.order_key(*order) == key)?;
        self.sort(order);
        Some(order)
    }

    /// Empty cells come last, whichever the direction.
    fn sort(&mut self, SortOrder { column, descending }: SortOrder) {
        self.rows.sort_by(|a, b| {
            let (a, b) = (&a[column], &b[column]);
            let order = match (a.figure(), b.figure()) {
                (Some(a), Some(b)) => a.total_cmp(&b),
                (None, None) => natural_order(&a.plain(), &b.plain()),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            a.is_empty().cmp(&b.is_empty()).then(if descending { order.reverse() } else { order })
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Cell;

    fn sorted(table: Table, key: &str) -> Vec<Option<f64>> {
        let mut table = table.columns(["n"]).rows([Some(2), None, Some(10), Some(1)].map(|n| [Cell::whole(n)]));
        table.sort_by_key(Some(key));
        table.rows.iter().map(|row| row[0].figure()).collect()
    }

    #[test]
    fn empty_cells_come_last_in_both_directions() {
        assert_eq!(sorted(Table::new("runs", ""), "runs.n"), [Some(1.0), Some(2.0), Some(10.0), None]);
        assert_eq!(sorted(Table::new("runs", ""), "-runs.n"), [Some(10.0), Some(2.0), Some(1.0), None]);
    }

    #[test]
    fn only_the_named_table_is_sorted_and_only_if_its_order_is_free() {
        let unsorted = [Some(2.0), None, Some(10.0), Some(1.0)];
        assert_eq!(sorted(Table::new("slices", ""), "runs.n"), unsorted);
        assert_eq!(sorted(Table::new("runs", "").in_fixed_order(), "runs.n"), unsorted);
    }
}
