//! Reads a query's rows page by page. The instance cuts a page before its access rules hide rows, so a short or empty
//! page is not the end.

use std::collections::HashSet;

use cascadeboard_model::InstanceRow;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{
    Client, Error, Filter, Notice,
    page::{Link, Page},
};

pub const PAGE_SIZE: usize = 1000;
/// After this many whole pages in a row, a size that was halved is doubled.
const PAGES_TO_RECOVER: usize = 20;
const TRIES_OF_ONE_ROW: usize = 3;
/// No instance is taken to allow only smaller pages than this, when an empty one shows nothing of its reach.
const LEAST_REACH: usize = 50;
/// With neither a count nor links, a gap of this many whole pages is taken for the end.
const EMPTY_PAGES_AT_END: usize = 3;

#[derive(Debug, Clone)]
pub struct Query<'a> {
    pub table: &'a str,
    /// `sys_id` and the filter's columns are read too. With none, every column is.
    pub columns: &'a [&'a str],
    pub filter: Filter,
}

#[derive(Debug, Default)]
pub struct Rows {
    /// Oldest first. Each meets the filter.
    pub rows: Vec<InstanceRow>,
    /// How many the instance counted and did not show.
    pub hidden: usize,
}

impl Client {
    pub fn rows(&self, query: &Query) -> Result<Rows, Error> {
        let mut pager = Pager::new(self, query, Cursor::default(), PAGE_SIZE);
        let mut rows = Vec::new();
        while let Some(page) = pager.next_page()? {
            rows.extend(page);
        }
        Ok(Rows { rows, hidden: pager.cursor.hidden() })
    }
}

/// How far a query has been read. Another process can go on from it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub offset: usize,
    /// The instance's count of the query's rows.
    pub total: Option<usize>,
    /// By how much that has fallen during the reading.
    pub removed: usize,
    /// How many rows the pages so far prove that there are, for an instance that does not count.
    pub at_least: usize,
    /// Distinct rows, including those outside the filter.
    pub received: usize,
    pub outside_filter: usize,
    pub is_done: bool,
    /// Only empty pages showed the end.
    pub end_is_guessed: bool,
}

impl Cursor {
    /// Among the rows that have been passed.
    pub fn hidden(&self) -> usize {
        let known = self.total.unwrap_or(self.at_least);
        let passed = if self.is_done { known } else { known.min(self.offset) };
        (passed + self.removed).saturating_sub(self.received)
    }
}

pub struct Pager<'a> {
    client: &'a Client,
    query: &'a Query<'a>,
    pub cursor: Cursor,
    largest: usize,
    size: usize,
    whole_pages: usize,
    /// How far the empty pages since the last row reach.
    empty_rows: usize,
    /// Hashes of `sys_id`. A row that is added during the reading pushes another onto a second page.
    seen: HashSet<u128>,
    previous: HashSet<u128>,
    previous_offset: usize,
    /// The offset of the first of the latest pages that all had the same rows.
    same_since: usize,
    /// How far one page has been seen to reach. An instance may allow less than is asked for, and not say so.
    reach: usize,
}

impl<'a> Pager<'a> {
    pub fn new(client: &'a Client, query: &'a Query, cursor: Cursor, size: usize) -> Self {
        let (size, offset) = (size.max(1), cursor.offset);
        Self {
            client,
            query,
            cursor,
            largest: size,
            size,
            whole_pages: 0,
            empty_rows: 0,
            seen: HashSet::new(),
            previous: HashSet::new(),
            previous_offset: offset,
            same_since: offset,
            reach: 0,
        }
    }

    /// Notes a row as read, and says whether it is new.
    pub fn remember(&mut self, row: &InstanceRow) -> bool {
        id(row).is_none_or(|id| self.seen.insert(id))
    }

    /// The new rows of the next page that meet the filter, which may be none. `None` after the last page.
    pub fn next_page(&mut self) -> Result<Option<Vec<InstanceRow>>, Error> {
        if self.cursor.is_done || self.query.filter.matches_nothing() {
            return Ok(None);
        }
        let page = self.fetch_whole()?;
        self.check_columns(&page)?;
        self.compare_with_previous(&page)?;
        if self.step_back(&page) {
            return Ok(Some(Vec::new()));
        }
        self.advance(&page);
        let mut rows = page.rows;
        rows.retain(|row| self.remember(row));
        let received = rows.len();
        // The instance drops a condition that it does not understand, and says nothing.
        rows.retain(|row| self.query.filter.matches(row));
        self.cursor.received += received;
        self.cursor.outside_filter += received - rows.len();
        Ok(Some(rows))
    }

    fn fetch_whole(&mut self) -> Result<Page, Error> {
        if self.whole_pages >= PAGES_TO_RECOVER {
            (self.size, self.whole_pages) = (self.largest.min(self.size * 2), 0);
        }
        let mut tries_of_one_row = 0;
        while tries_of_one_row < TRIES_OF_ONE_ROW {
            if let Some(page) = self.client.page(self.query.table, &self.parameters()?)? {
                self.whole_pages += 1;
                return Ok(page);
            }
            tries_of_one_row += usize::from(self.size == 1);
            (self.size, self.whole_pages) = (self.size.div_ceil(2), 0);
            self.client.notify(&Notice::SmallerPages { rows: self.size });
        }
        Err(Error::CutOff { table: self.query.table.into() })
    }

    fn parameters(&self) -> Result<Vec<(&'static str, String)>, Error> {
        let Query { columns, filter, .. } = self.query;
        let mut parameters = vec![
            ("sysparm_query", filter.encoded()?),
            ("sysparm_display_value", "false".into()),
            ("sysparm_exclude_reference_link", "true".into()),
            ("sysparm_limit", self.size.to_string()),
            ("sysparm_offset", self.cursor.offset.to_string()),
        ];
        if !columns.is_empty() {
            let mut fields: Vec<_> = columns.iter().copied().chain(filter.columns()).chain(["sys_id"]).collect();
            fields.sort_unstable();
            fields.dedup();
            parameters.push(("sysparm_fields", fields.join(",")));
        }
        Ok(parameters)
    }

    fn check_columns(&self, page: &Page) -> Result<(), Error> {
        let is_hidden = |column: &&str| !page.rows.is_empty() && page.rows.iter().all(|row| !row.contains_key(*column));
        let hidden = self.query.filter.columns().find(is_hidden);
        hidden.map_or(Ok(()), |column| {
            Err(Error::HiddenColumns { table: self.query.table.into(), columns: column.into() })
        })
    }

    fn compare_with_previous(&mut self, page: &Page) -> Result<(), Error> {
        let (ids, offset): (HashSet<_>, _) = (page.rows.iter().filter_map(id).collect(), self.cursor.offset);
        let shared = ids.intersection(&self.previous).count();
        let previous_reach = if shared > 0 { offset.saturating_sub(self.previous_offset) + shared } else { 0 };
        self.reach = self.reach.max(page.rows.len()).max(previous_reach);
        if ids.is_empty() || ids != self.previous {
            self.same_since = offset;
        }
        (self.previous, self.previous_offset) = (ids, offset);
        // Added rows can make a page repeat once.
        if offset >= self.same_since + 2 * self.largest {
            Err(Error::NotPaging { table: self.query.table.into() })
        } else {
            Ok(())
        }
    }

    /// When the count falls, rows that were not yet read may have moved to before this page.
    fn step_back(&mut self, page: &Page) -> bool {
        let Cursor { offset, total, removed, .. } = &mut self.cursor;
        let fall = total.zip(page.total).map_or(0, |(before, now)| before.saturating_sub(now));
        (*total, *removed, *offset) = (page.total.or(*total), *removed + fall, offset.saturating_sub(fall));
        fall > 0
    }

    fn advance(&mut self, page: &Page) {
        let Cursor { offset, total, at_least, is_done, end_is_guessed, .. } = &mut self.cursor;
        let asked_end = *offset + self.size.max(page.rows.len());
        let end = match page.link {
            // The instance may allow only smaller pages than were asked for.
            Link::Next(Some(next)) if next > *offset => next.min(asked_end),
            Link::Absent if page.rows.is_empty() => asked_end.min(*offset + self.reach.max(LEAST_REACH)),
            Link::Absent => asked_end.min(*offset + self.reach),
            _ => asked_end,
        };
        self.empty_rows = if page.rows.is_empty() { self.empty_rows + end - *offset } else { 0 };
        if matches!(page.link, Link::Next(_)) {
            *at_least = end.max(*at_least);
        } else if !page.rows.is_empty() {
            *at_least = (*offset + page.rows.len()).max(*at_least);
        }
        *is_done = match (*total, page.link) {
            (Some(total), _) => end >= total,
            (None, Link::Next(_)) => false,
            (None, Link::Last) => true,
            (None, Link::Absent) => self.empty_rows >= EMPTY_PAGES_AT_END * self.size,
        };
        *end_is_guessed = *is_done && total.is_none() && page.link == Link::Absent;
        *offset = end;
    }
}

fn id(row: &InstanceRow) -> Option<u128> {
    row.get("sys_id").filter(|id| !id.is_empty()).map(|id| xxh3_128(id.as_bytes()))
}
