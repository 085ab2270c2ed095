//! The order in which people expect names and tags.

use std::cmp::Ordering;

/// `w2` comes before `w10`, and `lr:5e-5` before `lr:0.001`. A list with commas is ordered by its items in turn.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    let by_item = |(a, b)| {
        let [(a, a_number), (b, b_number)] = [a, b].map(name_and_number);
        natord::compare_ignore_case(a, b).then(a_number.total_cmp(&b_number))
    };
    let differing = a.split(", ").zip(b.split(", ")).map(by_item).find(|order| order.is_ne());
    differing.unwrap_or_else(|| a.split(", ").count().cmp(&b.split(", ").count()).then(a.cmp(b)))
}

/// An item that is not `NUMBER` or `NAME:NUMBER` is all name.
fn name_and_number(item: &str) -> (&str, f64) {
    let (name, value) = item.rsplit_once(':').unwrap_or(("", item));
    value.parse().ok().filter(|number: &f64| number.is_finite()).map_or((item, f64::INFINITY), |number| (name, number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_as_numbers() {
        let lists: [&[&str]; 4] = [
            &["-1", "5e-5", "0.001", "0.25", "0.5", "50", "200", "none"],
            &["lr:5e-5, step:50", "lr:5e-5, step:200", "lr:1e-4", "lr:0.001, step:1"],
            &["1 to 3", "2 to 9", "2 to 10", "10 to 12"],
            &["a", "B", "w2", "w10"],
        ];
        for expected in lists {
            let mut sorted: Vec<_> = expected.iter().rev().copied().collect();
            sorted.sort_by(|a, b| natural_order(a, b));
            assert_eq!(sorted, expected);
        }
    }
}
