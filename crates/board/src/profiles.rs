//! The two built-in profiles, and those that users save.

use cascadeboard_model::{Keyword, UnknownValue, ViewQuery, query, quoted};
use cascadeboard_score::{BaseProfile, Profile, matches_any};
use cascadeboard_store::ProfileRow;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Benchmark, Board, Error, Result, ids};

const MOST_PATTERNS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NamedProfile {
    pub name: String,
    #[serde(flatten)]
    pub profile: Profile,
}

query! {
    /// A profile that has not been saved.
    pub struct TrialProfileQuery {
        /// The built-in profile to start from. The default is that of `profile`.
        base: Option<BaseProfile>,
        /// A pattern: `TABLE` or `TABLE.FIELD`, with `*` for any text.
        ignore: Vec<String>,
    }
}

/// The patterns of a file or a text box: one a line, where a line that starts with `#` is a comment.
pub fn patterns_in(text: &str) -> impl Iterator<Item = String> {
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(Into::into)
}

/// The same patterns in any order, case or number of copies are the same profile.
pub(crate) fn normalised(profile: &Profile) -> Result<Profile> {
    let mut ignore: Vec<_> =
        profile.ignore.iter().flat_map(|text| patterns_in(text)).map(|one| one.to_lowercase()).collect();
    ignore.sort();
    ignore.dedup();
    if let Some(odd) = ignore.iter().find(|pattern| pattern.len() > 500 || pattern.chars().any(char::is_control)) {
        let help = "write TABLE or TABLE.FIELD, one a line in UTF-8, with * for any text";
        return Err(Error::invalid(format!("{} is not a pattern", quoted(odd)), help));
    }
    if ignore.len() > MOST_PATTERNS {
        return Err(Error::invalid(
            format!("a profile can have at most {MOST_PATTERNS} patterns"),
            "use * to cover several",
        ));
    }
    Ok(Profile { base: profile.base, ignore })
}

impl TrialProfileQuery {
    /// Why the patterns cannot be used.
    pub fn fault(&self) -> Option<Error> {
        normalised(&Profile { ignore: self.ignore.clone(), ..Profile::default() }).err()
    }
}

impl Benchmark {
    /// Those of `patterns` that match no true field, which are likely to be mistyped.
    pub fn idle_patterns<'a>(&self, patterns: &'a [String]) -> Result<Vec<&'a String>> {
        let raw = self.cache.raw()?;
        let fields = raw.samples.fields()?;
        let is_used = matches_any((0..fields.names.len() as u32).map(|name| fields.name(name)));
        Ok(patterns.iter().filter(|pattern| !is_used(pattern)).collect())
    }
}

impl Board {
    /// The built-in ones come first.
    pub fn profiles(&self) -> Vec<NamedProfile> {
        let built_in =
            BaseProfile::ALL.iter().map(|&base| (base.key().to_owned(), Profile { base, ignore: Vec::new() }));
        built_in.chain(self.snapshot().profiles.clone()).map(|(name, profile)| NamedProfile { name, profile }).collect()
    }

    pub fn profile(&self, name: &str) -> Result<Profile> {
        let (seen, all) = (self.snapshot(), self.profiles());
        match all.iter().find(|named| named.name == name) {
            Some(named) => Ok(named.profile.clone()),
            None if self.has_moved_on(&seen) => self.profile(name),
            None => Err(UnknownValue::new("profile", name, all.iter().map(|named| &named.name)).into()),
        }
    }

    /// The profile that `base` and `ignore` describe, or else the view's. Without `base` it has the base of the view's.
    pub fn trial_profile(&self, trial: &TrialProfileQuery, view: &ViewQuery) -> Result<Profile> {
        let (base, ignore) = (trial.base, trial.ignore.iter().flat_map(|text| patterns_in(text)).collect::<Vec<_>>());
        let current = self.profile(view.profile_name())?;
        Ok(if base.is_none() && ignore.is_empty() {
            current
        } else {
            Profile { base: base.unwrap_or(current.base), ignore }
        })
    }

    /// Returns the profile as it is stored, and false if it was there already.
    pub fn save_profile(&self, NamedProfile { name, profile }: NamedProfile) -> Result<(NamedProfile, bool)> {
        if !ids::is_slug(&name.replace('_', "-")) || name.len() > 64 || BaseProfile::parse("profile", &name).is_ok() {
            let help = "use up to 64 lower-case letters, digits, hyphens and underscores, other than raw and content";
            let cause = if name.is_empty() {
                "a profile needs a name".into()
            } else {
                format!("a profile cannot be named {}", quoted(&name))
            };
            return Err(Error::invalid(cause, help));
        }
        let profile = normalised(&profile)?;
        let definition = serde_json::to_string(&profile).map_err(Error::internal)?;
        let created =
            self.change(self.store().add_profile(&ProfileRow { name: name.clone(), definition, created: ids::now() }))?;
        Ok((NamedProfile { name, profile }, created))
    }
}
