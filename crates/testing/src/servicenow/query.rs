//! Runs an encoded query: `=`, `<`, `<=`, `>`, `>=`, `^`, `^OR`, `ORDERBY` and `ORDERBYDESC`.

use std::cmp::Ordering;

use super::Row;

struct Condition<'a> {
    column: &'a str,
    sign: &'a str,
    value: &'a str,
}

impl<'a> Condition<'a> {
    fn parse(term: &'a str) -> Option<Self> {
        let (column, rest) = term.split_at(term.find(['=', '<', '>'])?);
        let sign = ["<=", ">=", "=", "<", ">"].into_iter().find(|sign| rest.starts_with(sign))?;
        Some(Self { column, sign, value: &rest[sign.len()..] })
    }

    fn holds(&self, row: &Row) -> bool {
        self.sign.contains(match cell(row, self.column).cmp(self.value) {
            Ordering::Less => '<',
            Ordering::Equal => '=',
            Ordering::Greater => '>',
        })
    }
}

fn cell<'a>(row: &'a Row, column: &str) -> &'a str {
    row.get(column).map_or("", String::as_str)
}

/// A condition that cannot be read, or is on an unknown or `ignored` column, is dropped with no error.
pub fn select<'a>(rows: &'a [Row], query: &str, ignored: &[String]) -> Vec<&'a Row> {
    let is_known = |column: &str| rows.iter().any(|row| row.contains_key(column)) && !ignored.contains(&column.into());
    let (mut groups, mut order) = (Vec::<Vec<Condition>>::new(), Vec::new());
    for term in query.split('^') {
        if let Some(column) = term.strip_prefix("ORDERBY") {
            order.push(column.strip_prefix("DESC").map_or((column, false), |column| (column, true)));
            continue;
        }
        let alternative = term.strip_prefix("OR");
        let Some(condition) = Condition::parse(alternative.unwrap_or(term)).filter(|it| is_known(it.column)) else {
            continue;
        };
        match groups.last_mut().filter(|_| alternative.is_some()) {
            Some(group) => group.push(condition),
            None => groups.push(vec![condition]),
        }
    }
    let mut selected: Vec<_> =
        rows.iter().filter(|row| groups.iter().all(|group| group.iter().any(|one| one.holds(row)))).collect();
    for (column, is_descending) in order.into_iter().rev() {
        selected.sort_by(|a, b| {
            let ascending = cell(a, column).cmp(cell(b, column));
            if is_descending { ascending.reverse() } else { ascending }
        });
    }
    selected
}
