//! Reads criteria, one a line. `docs/deciding.md` gives the grammar.

use std::{iter::Peekable, str::FromStr, vec::IntoIter};

use cascadeboard_model::{Metric, quoted};
use itertools::Itertools;

use super::{Criterion, Other, Slicing, Test};
use crate::{Error, Result};

const MOST: usize = 50;
const LONGEST: usize = 700;

const FORMS: &str = "write `not worse than RUN`, `beats RUN`, `at least 0.8`, `at most 0.2` or `fails on at most 1%`, \
                     and then any of `by 0.01`, `in METRIC`, `on every split` and `on split NAME`";

/// Blank lines, and those that start with `#`, are passed over. An error names its line.
pub fn parse_criteria(text: &str) -> Result<Vec<Criterion>> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    if lines.clone().count() > MOST {
        return Err(Error::invalid(
            format!("there can be at most {MOST} criteria"),
            "use `on every` to cover several slices",
        ));
    }
    let located = |(number, line): (usize, &str)| {
        line.parse().map_err(|cause| Error::invalid(format!("line {number}, {}: {cause}", quoted(line)), FORMS))
    };
    lines.map(located).collect()
}

struct Words(Peekable<IntoIter<String>>);

impl Words {
    /// Takes the next word if it is one of `wanted`.
    fn take(&mut self, wanted: &[&str]) -> bool {
        self.0.next_if(|word| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted))).is_some()
    }

    fn expect(&mut self, phrase: &str) -> Result<(), String> {
        phrase.split(' ').try_for_each(|word| self.take(&[word]).then_some(()).ok_or(format!("`{word}` is missing")))
    }

    /// The words up to the next clause.
    fn name(&mut self, what: &str) -> Result<String, String> {
        let first = self.0.next().ok_or(format!("{what} is missing"))?;
        let starts_clause = |word: &String| ["by", "in", "on"].iter().any(|own| word.eq_ignore_ascii_case(own));
        Ok([first].into_iter().chain(self.0.peeking_take_while(|word| !starts_clause(word))).join(" "))
    }

    fn other(&mut self) -> Result<Other, String> {
        let name = self.name("the run")?;
        Ok(if ["base", "the base"].contains(&&*name.to_lowercase()) { Other::Base } else { Other::Named(name) })
    }

    fn number(&mut self) -> Result<f64, String> {
        let word = self.0.next().ok_or("a number is missing")?;
        let (digits, unit) = word.strip_suffix('%').map_or((&*word, 1.0), |digits| (digits, 100.0));
        let number = digits.parse().ok().filter(|number: &f64| number.is_finite());
        number.map(|number| number / unit).ok_or_else(|| format!("{} is not a number", quoted(&word)))
    }

    fn test(&mut self) -> Result<Test, String> {
        if self.take(&["not"]) {
            self.expect("worse than")?;
            Ok(Test::NotWorse { other: self.other()?, margin: 0.0 })
        } else if self.take(&["beats"]) {
            Ok(Test::Beats { other: self.other()?, margin: 0.0 })
        } else if self.take(&["fails"]) {
            self.expect("on at most")?;
            let share = Some(self.number()?).filter(|share| (0.0..1.0).contains(share));
            share.map(Test::FailsOnAtMost).ok_or("the share of failed calls must be from 0% to under 100%".into())
        } else if !self.take(&["at"]) {
            Err("it is not a criterion".into())
        } else if self.take(&["least"]) {
            self.number().map(Test::AtLeast)
        } else {
            self.expect("most")?;
            self.number().map(Test::AtMost)
        }
    }

    fn slicing(&mut self, test: &Test) -> Result<Slicing, String> {
        let is_any = self.take(&["any"]);
        if is_any && !matches!(test, Test::NotWorse { .. }) {
            return Err("`on any` could mean one slice or all: write `on every`".into());
        }
        let is_every = is_any || self.take(&["every", "each"]);
        let by = self.0.next().ok_or("what to slice by is missing")?;
        Ok(Slicing { by, key: (!is_every).then(|| self.name("the slice's name")).transpose()? })
    }
}

impl FromStr for Criterion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.chars().count() > LONGEST {
            return Err(format!("it has over {LONGEST} characters"));
        }
        let mut words = Words(shlex::split(text).ok_or("a quote is not closed")?.into_iter().peekable());
        let (mut test, mut metric, mut slices, mut has_margin) = (words.test()?, None, None, false);
        while let Some(next) = words.0.peek().cloned() {
            if let Test::NotWorse { margin, .. } | Test::Beats { margin, .. } = &mut test
                && !has_margin
                && words.take(&["by"])
            {
                if words.take(&["more"]) {
                    words.expect("than")?;
                }
                (*margin, has_margin) = (words.number()?, true);
            } else if metric.is_none() && words.take(&["in"]) {
                let name = words.name("the metric")?;
                let computed = Metric::named(&name.to_lowercase()).ok().filter(|metric| !metric.is_custom());
                metric = Some(computed.map_or_else(|| Metric::named(&name), Ok).map_err(|error| error.to_string())?);
            } else if slices.is_none() && words.take(&["on"]) {
                slices = Some(words.slicing(&test)?);
            } else {
                return Err(format!("{} is out of place", quoted(&next)));
            }
        }
        Ok(Self { text: text.into(), test, metric, slices })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clauses_come_in_any_order_and_names_may_have_spaces() {
        let criterion: Criterion = "Beats old model on tag:team 'on call' by more than 2% in strict".parse().unwrap();
        assert_eq!(criterion.test, Test::Beats { other: Other::Named("old model".into()), margin: 0.02 });
        assert_eq!(criterion.slices, Some(Slicing { by: "tag:team".into(), key: Some("on call".into()) }));
        assert_eq!(criterion.metric, Some(Metric::Strict));
    }

    #[test]
    fn an_error_names_its_line_and_its_cause() {
        for (line, cause) in [
            ("beats lookup on any split", "write `on every`"),
            ("at least 0.5 by 0.1", "\"by\" is out of place"),
            ("at least NaN", "is not a number"),
            ("not worse then base", "`than` is missing"),
            ("fails on at most 5", "under 100%"),
            ("beats 'lookup", "a quote is not closed"),
            ("be good", "not a criterion"),
        ] {
            let error =
                parse_criteria(&format!("\u{feff}# Ours\r\n\r\nbeats lookup\r\n{line}\r\n")).unwrap_err().to_string();
            assert!(error.starts_with("line 4, ") && error.contains(cause), "{error}");
        }
    }
}
