//! A state, relative to the action. Records are identified by role, so that what is learned generalises across records.

use std::collections::BTreeSet;

use cascadeboard_model::Text;
use compact_str::ToCompactString;

use crate::{
    Action,
    world::{Dictionary, FieldType, FieldValues, Records, Relation},
};

/// How a record relates to the one acted on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Own,
    /// Referred to by this field, once the action has been made.
    Parent(Text),
    /// Referred to by this field, until the action changes it.
    FormerParent(Text),
    /// Refers to it by this field.
    Child(Text),
    /// The nth that the cascade creates in its table.
    New(u32),
    /// Not in the state.
    Unseen,
}

/// In the order in which a tree prefers them, where the examples do not decide.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Parameter(Text),
    /// A field of the candidate child record.
    Child(Text),
    Own(Text),
    Id,
    /// A reference field, and a field of the record that it refers to.
    Parent(Text, Text),
    /// How many records of this table the state has.
    Count(Text),
}

pub type Features = BTreeSet<(Feature, FeatureType)>;

/// How a tree may split on a feature.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FeatureType {
    Category,
    Number,
    /// Ids and free text can be copied, but splitting on them would only memorise the examples.
    Name,
}

pub struct RelatedRecord<'a> {
    pub role: Role,
    pub table: &'a Text,
    pub id: &'a str,
    pub row: Option<&'a FieldValues>,
}

pub struct Situation<'a> {
    pub dictionary: &'a Dictionary,
    action: &'a Action,
    /// The record acted on comes first.
    pub members: Vec<RelatedRecord<'a>>,
    counts: Vec<(&'a Text, Text)>,
}

impl<'a> Situation<'a> {
    pub fn new(dictionary: &'a Dictionary, state: &'a Records, action: &'a Action) -> Self {
        let member =
            |role, table: &'a Text, id| RelatedRecord { role, table, id, row: state.get(table, id).map(|row| &**row) };
        let mut members = vec![member(Role::Own, &action.table, action.id.as_str())];
        for (field, table) in dictionary.references_from(&action.table) {
            let before = members[0].row.map_or("", |row| row.get(field));
            let after = if action.values.has(field) { action.values.get(field) } else { before };
            let parents = [(Role::Parent(field.clone()), after), (Role::FormerParent(field.clone()), before)];
            let parents = parents.into_iter().take(if before == after { 1 } else { 2 });
            members.extend(parents.filter(|(_, id)| !id.is_empty()).map(|(role, id)| member(role, table, id)));
        }
        for table in state.tables() {
            for (field, _) in dictionary.references_from(table).filter(|(_, parent)| **parent == action.table) {
                let children = state.children(&Relation { table: table.clone(), field: field.clone() }, &action.id);
                members
                    .extend(children.into_iter().map(|(id, _)| member(Role::Child(field.clone()), table, id.as_str())));
            }
        }
        let counts = state.tables().map(|table| (table, state.of(table).count().to_compact_string())).collect();
        Self { dictionary, action, members, counts }
    }

    /// Every available feature, with the fields of `child_table` if the candidate record is a child.
    pub fn features(&self, child_table: Option<&str>) -> Features {
        let own = &self.action.table;
        let mut features = Features::from([(Feature::Id, FeatureType::Name)]);
        let mut add = |table: &str, feature: &dyn Fn(Text) -> Feature| {
            features.extend(self.dictionary.fields(table).map(|(name, field)| {
                let kind = match field.kind {
                    FieldType::Choice | FieldType::Boolean => FeatureType::Category,
                    FieldType::Integer => FeatureType::Number,
                    FieldType::Text | FieldType::Reference => FeatureType::Name,
                };
                (feature(name.clone()), kind)
            }));
        };
        add(own, &Feature::Parameter);
        add(own, &Feature::Own);
        add(child_table.unwrap_or_default(), &Feature::Child);
        for (reference, parent) in self.dictionary.references_from(own) {
            add(parent, &|field| Feature::Parent(reference.clone(), field));
        }
        features
            .extend(self.dictionary.references_to(own).map(|(it, _)| (Feature::Count(it.table), FeatureType::Number)));
        features
    }

    /// One view for each record that has `role` in `table`. A new or unseen record is always a possibility.
    pub fn views<'s>(&'s self, role: &'s Role, table: &'s str) -> impl Iterator<Item = Candidate<'s>> {
        let members = self.members.iter().filter(move |member| member.role == *role && member.table == table);
        let stranger = matches!(role, Role::New(_) | Role::Unseen).then_some(None);
        members.map(Some).chain(stranger).map(|member| Candidate { situation: self, member })
    }
}

/// A situation, with the candidate record whose change is to be predicted.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub situation: &'a Situation<'a>,
    pub member: Option<&'a RelatedRecord<'a>>,
}

impl<'a> Candidate<'a> {
    pub fn get(self, feature: &Feature) -> &'a str {
        let Situation { action, members, counts, .. } = self.situation;
        let read = |member: Option<&'a RelatedRecord<'a>>, field: &str| {
            member.and_then(|it| it.row).map_or("", |it| it.get(field))
        };
        match feature {
            Feature::Parameter(field) => action.values.get(field),
            Feature::Child(field) => read(self.member, field),
            Feature::Own(field) => read(members.first(), field),
            Feature::Id => &action.id,
            Feature::Parent(reference, field) => {
                read(members.iter().find(|member| matches!(&member.role, Role::Parent(its) if its == reference)), field)
            }
            Feature::Count(table) => counts.iter().find(|(its, _)| *its == table).map_or("", |(_, count)| count),
        }
    }
}
