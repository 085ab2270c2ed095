//! The parts of a chart that have a tooltip and lead to samples. plotters writes neither.

use cascadeboard_model::RunRef;
use html_escape::encode_double_quoted_attribute;

use super::{marker_class, pixels::Point};
use crate::words::sanitize;

/// A click further than this from every mark opens nothing.
const RADIUS: f64 = 28.0;

type Position = (f64, f64);

pub struct Hotspot {
    pub reach: Reach,
    pub run: Option<RunRef>,
    /// Marks with the same one share a tooltip.
    pub column: Option<f64>,
    pub tip: String,
    pub href: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Reach {
    /// Between two corners.
    Box([Point; 2]),
    /// Wherever this mark is the nearest.
    Nearest(Point),
}

/// With `links`, each run's hotspots are in a group that names it for the page's script.
pub fn to_svg(hotspots: &[Hotspot], links: bool) -> String {
    let sites = sites(hotspots);
    let places: Vec<_> = (0..hotspots.len()).collect();
    let of_run = |places: &[usize]| {
        let own = places
            .iter()
            .map(|&place| element(&hotspots[place], &outline(hotspots[place].reach, place, &sites), links, place == 0));
        let named = hotspots[places[0]].run.as_ref().filter(|_| links).map(|run| {
            format!(
                r#" data-run="{}" data-name="{}" data-marker="{}""#,
                run.id,
                attribute(&run.label()),
                marker_class(run)
            )
        });
        format!(r#"<g fill-opacity="0"{}>{}</g>"#, named.unwrap_or_default(), own.collect::<String>())
    };
    places.chunk_by(|&a, &b| hotspots[a].run == hotspots[b].run).map(of_run).collect()
}

fn attribute(text: &str) -> String {
    encode_double_quoted_attribute(&sanitize(text)).into()
}

fn element(hotspot: &Hotspot, outline: &[Position], links: bool, is_first: bool) -> String {
    let round = |value: f64| (value * 10.0).round() / 10.0;
    let points: Vec<_> = outline.iter().map(|&(x, y)| format!("{},{}", round(x), round(y))).collect();
    let tip = attribute(&hotspot.tip);
    let area = format!(r#"<polygon points="{}"><title>{tip}</title></polygon>"#, points.join(" "));
    if !links {
        return area;
    }
    // The stylesheet widens it when it is in focus. Firefox gives a circle with no radius no position.
    let ring = match hotspot.reach {
        Reach::Nearest((x, y)) => format!(r#"<circle cx="{x}" cy="{y}" r="0.1"/>"#),
        Reach::Box(_) => String::new(),
    };
    let column = hotspot.column.map(|column| format!(r#" data-column="{column}""#)).unwrap_or_default();
    let target = hotspot
        .href
        .as_ref()
        .map_or(r#"role="img""#.into(), |href| format!(r#"href="{}""#, encode_double_quoted_attribute(href)));
    // Tab stops once in a chart, and the arrows go on from there.
    let tab_index = if is_first { 0 } else { -1 };
    format!(r#"<a {target} aria-label="{tip}"{column} tabindex="{tab_index}">{area}{ring}</a>"#)
}

/// Each is nudged in a direction of its own, so that marks on one pixel part the space around it.
fn sites(hotspots: &[Hotspot]) -> Vec<Option<Position>> {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    let site = |(place, hotspot): (u32, &Hotspot)| {
        let Reach::Nearest((x, y)) = hotspot.reach else { return None };
        let (sine, cosine) = (f64::from(place) * GOLDEN_ANGLE).sin_cos();
        Some((f64::from(x) + cosine / 100.0, f64::from(y) + sine / 100.0))
    };
    (0..).zip(hotspots).map(site).collect()
}

/// A box, or the mark's Voronoi cell within the radius.
fn outline(reach: Reach, own: usize, sites: &[Option<Position>]) -> Vec<Position> {
    let corners = |(left, top), (right, bottom)| vec![(left, top), (right, top), (right, bottom), (left, bottom)];
    let (x, y) = match reach {
        Reach::Box([from, to]) => return corners((from.0.into(), from.1.into()), (to.0.into(), to.1.into())),
        Reach::Nearest(_) => sites[own].unwrap_or_default(),
    };
    let is_near = |other: &&Position| **other != (x, y) && (other.0 - x).abs().max((other.1 - y).abs()) < 3.0 * RADIUS;
    let square = corners((x - RADIUS, y - RADIUS), (x + RADIUS, y + RADIUS));
    sites.iter().flatten().filter(is_near).fold(square, |cell, &other| nearer_part(&cell, (x, y), other))
}

/// The part of a convex `cell` that is nearer to `own` than to `other`.
fn nearer_part(cell: &[Position], own: Position, other: Position) -> Vec<Position> {
    let beyond = |(x, y): Position| {
        (x - own.0.midpoint(other.0)) * (other.0 - own.0) + (y - own.1.midpoint(other.1)) * (other.1 - own.1)
    };
    let edge = |(&from, &to): (&Position, &Position)| {
        let (start, end) = (beyond(from), beyond(to));
        let share = start / (start - end);
        let crossing = (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1));
        [(start <= 0.0).then_some(from), (start * end < 0.0).then_some(crossing)]
    };
    cell.iter().zip(cell.iter().cycle().skip(1)).flat_map(edge).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(marks: &[Point]) -> Vec<Vec<Position>> {
        let hotspot =
            |&at| Hotspot { reach: Reach::Nearest(at), run: None, column: None, tip: String::new(), href: None };
        let sites = sites(&marks.iter().map(hotspot).collect::<Vec<_>>());
        marks.iter().enumerate().map(|(own, &at)| outline(Reach::Nearest(at), own, &sites)).collect()
    }

    fn holds(cell: &[Position], (x, y): Position) -> bool {
        let is_inside = |(a, b): (&Position, &Position)| (b.0 - a.0) * (y - a.1) >= (b.1 - a.1) * (x - a.0);
        !cell.is_empty() && cell.iter().zip(cell.iter().cycle().skip(1)).all(is_inside)
    }

    #[test]
    fn every_point_near_a_mark_belongs_to_the_nearest_alone() {
        let marks: Vec<_> = (0..40).map(|n| (n * 37 % 53, n * n % 47)).collect();
        let cells = cells(&marks);
        for point in (0..2500).map(|n| (f64::from(n % 50), f64::from(n / 50))) {
            let distance = |mark: usize| (f64::from(marks[mark].0) - point.0).hypot(f64::from(marks[mark].1) - point.1);
            let least = (0..40).map(distance).fold(f64::MAX, f64::min);
            let holders: Vec<_> = (0..40).filter(|&mark| holds(&cells[mark], point)).collect();
            assert!(matches!(holders[..], [only] if distance(only) < least + 0.05), "{point:?} is in {holders:?}");
        }
    }

    #[test]
    fn marks_on_one_pixel_each_keep_a_part() {
        assert!(cells(&[(9, 9); 8]).iter().all(|cell| cell.len() >= 3));
    }
}
