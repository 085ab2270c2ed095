//! Groups an audit log's rows by record, in write order, and nests the groups by cause where that is known.

use std::collections::HashMap;

use cascadeboard_model::Change;
use cascadeboard_score::DiffRow;

/// Deeper groups are listed at this depth, so that they keep some width.
const DEEPEST: usize = 8;

/// The rows that one rule, or the action, wrote to one record.
#[derive(Debug)]
pub struct Group<'a> {
    pub table: &'a str,
    pub record: Option<&'a str>,
    pub rule: Option<&'a str>,
    /// Positions among the diff's rows.
    pub rows: Vec<usize>,
    /// Positions among the tree's groups.
    pub children: Vec<usize>,
    parent: Option<usize>,
    depth: usize,
}

#[derive(Debug, Default)]
pub struct Tree<'a> {
    pub groups: Vec<Group<'a>>,
    pub roots: Vec<usize>,
    /// For each row that has one, the row that set it off.
    pub causes: HashMap<usize, usize>,
}

impl<'a> Tree<'a> {
    /// `rows` are the audit log's that are shown, each with its position, and `changes` are all the sample's.
    pub fn new(rows: impl Iterator<Item = (usize, &'a DiffRow)>, changes: &[Change]) -> Self {
        let mut tree = Self::default();
        let mut known = HashMap::new();
        // The row and the group of each change.
        let mut places: HashMap<usize, (usize, usize)> = HashMap::new();
        for (position, row) in rows {
            // A cause that is hidden, or was merged into a copy, passes its children on to its own cause.
            let earlier = |&cause: &u32| changes.get(cause as usize)?.cause.filter(|&before| before < cause);
            let (cause, mut parent) = std::iter::successors(row.cause, earlier)
                .find_map(|cause| places.get(&(cause as usize)).copied())
                .unzip();
            tree.causes.extend(cause.map(|cause| (position, cause)));
            let own = (row.table.as_str(), row.record.as_deref(), row.rule.as_deref());
            let is_alike = |group: &Group| (group.table, group.record, group.rule) == own;
            if let Some(above) =
                parent.map(|parent| &tree.groups[parent]).filter(|above| above.depth == DEEPEST || is_alike(above))
            {
                parent = above.parent;
            }
            let group = *known.entry((own, parent)).or_insert_with(|| tree.add(own, parent));
            tree.groups[group].rows.push(position);
            places.insert(row.index, (position, group));
        }
        tree
    }

    fn add(
        &mut self,
        (table, record, rule): (&'a str, Option<&'a str>, Option<&'a str>),
        parent: Option<usize>,
    ) -> usize {
        let (group, depth) = (self.groups.len(), parent.map_or(0, |parent| self.groups[parent].depth + 1));
        self.groups.push(Group { table, record, rule, rows: Vec::new(), children: Vec::new(), parent, depth });
        parent.map_or(&mut self.roots, |parent| &mut self.groups[parent].children).push(group);
        group
    }

    pub fn has_causes(&self) -> bool {
        self.roots.len() < self.groups.len()
    }

    /// `groups` gathered by table and rule, in the order in which each first occurs.
    pub fn alike(&self, groups: &[usize]) -> Vec<Vec<usize>> {
        let (mut gathered, mut places): (Vec<Vec<usize>>, _) = (Vec::new(), HashMap::new());
        for &group in groups {
            let place = *places.entry((self.groups[group].table, self.groups[group].rule)).or_insert(gathered.len());
            gathered.resize_with(gathered.len().max(place + 1), Vec::new);
            gathered[place].push(group);
        }
        gathered
    }

    /// The rows of `groups` and of all below them.
    pub fn rows_under(&self, groups: &[usize]) -> Vec<usize> {
        let of_group =
            |&group: &usize| [self.groups[group].rows.clone(), self.rows_under(&self.groups[group].children)].concat();
        groups.iter().flat_map(of_group).collect()
    }
}
