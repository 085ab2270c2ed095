//! Where runs' names stand in a chart, so that none runs over another.

use std::ops::Range;

use super::pixels::{CHARACTER_WIDTH, Point};

const LINE: i32 = 14;
/// In a crowd of more points than this only the first few are named, since a name could be taken for a neighbour's.
const CROWD: usize = 20;
const NAMED_IN_A_CROWD: usize = 3;

/// Each label's left edge: to the right of all the lines that end near its own, and as near its height as it can be.
pub fn at_ends(ends: &[Point], room: Range<i32>) -> Vec<Point> {
    let mut order: Vec<_> = (0..ends.len()).collect();
    order.sort_by_key(|&index| ends[index].1);
    let mut places = ends.to_vec();
    let mut free = room.start - LINE / 2;
    for &index in &order {
        places[index].1 = ends[index].1.max(free);
        free = places[index].1 + LINE;
    }
    let mut free = room.end;
    for &index in order.iter().rev() {
        let neighbours = ends.iter().map(|end| end.0).filter(|x| x.abs_diff(ends[index].0) < 80);
        places[index] = (neighbours.max().unwrap_or_default() + 9, places[index].1.min(free));
        free = places[index].1 - LINE;
    }
    places
}

/// Each name's left edge, or `None` if it would run over another name or a point. The earlier names go first.
pub fn beside_points(names: &[String], points: &[Point], width: i32) -> Vec<Option<Point>> {
    let mut taken: Vec<_> = points.iter().map(|&(x, y)| [(x - 6, y - 6), (x + 6, y + 6)]).collect();
    let place = |(name, &(x, y)): (&String, &Point)| {
        let length = (name.chars().count() as f64 * CHARACTER_WIDTH) as i32;
        let is_free = |&(left, y): &Point| {
            let overlaps =
                |[from, to]: &[Point; 2]| left < to.0 && from.0 < left + length && y - 7 < to.1 && from.1 < y + 7;
            left > 56 && left + length < width && !taken.iter().any(overlaps)
        };
        let (right, left) = (x + 10, x - 10 - length);
        let tried = [(right, y + 10), (left, y - 10), (right, y - 10), (left, y + 10)];
        let (left, y) = tried.into_iter().find(is_free)?;
        taken.push([(left, y - 7), (left + length, y + 7)]);
        Some((left, y))
    };
    let named = if points.len() > CROWD { NAMED_IN_A_CROWD } else { CROWD };
    names.iter().zip(points).take(named).map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_lines_that_end_together_make_way_and_stay_in_the_chart() {
        assert_eq!(at_ends(&[(500, 50), (507, 50), (200, 150)], 0..300), [(516, 50), (516, 64), (209, 150)]);
        assert_eq!(at_ends(&[(500, 299), (500, 300)], 0..300), [(509, 286), (509, 300)]);
    }
}
