//! What has the team been saying?

use cascadeboard_board::Result;
use cascadeboard_model::count;
use cascadeboard_present::words::moment;
use leptos::prelude::*;

use super::article::{NoteArticle, NoteEntry};
use crate::{
    components::{Card, Cursor, Pager, PagerFooter},
    context::PageContext,
    downloads::Downloads,
    pages::{PageBody, PageData},
    prerender::Prerender,
};

const TITLE: &str = "Notes";
const PAGE_SIZE: usize = 50;

struct LatestNotes {
    entries: Vec<NoteEntry>,
    pager: Option<Pager>,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let (notes, start) = (cx.benchmark.notes().rev(), cx.query::<Cursor>()?.start());
    let (total, size) = (notes.len(), if cx.is_on_screen() { PAGE_SIZE } else { usize::MAX });
    let Some(latest) = cx.benchmark.notes().next_back() else {
        let advice = "A note stands on a run or a sample. Open one, and write below it.";
        return Ok(PageData::unsupported(TITLE, "There are no notes yet.", advice, Vec::new()));
    };
    let finding = format!(
        "{}. The latest is by {}, at {}.",
        count(total, "note"),
        latest.content.author,
        moment(&latest.created)
    );
    let entries = notes.skip(start).take(size).map(|note| NoteEntry::new(cx, note, Vec::new())).collect();
    Ok(PageData::new(TITLE, finding, Vec::new(), LatestNotes { entries, pager: Pager::of(cx, start, size, total) }))
}

impl PageBody for LatestNotes {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default()
    }

    fn render(self: Box<Self>) -> AnyView {
        let Self { entries, pager } = *self;
        view! {
            <Card id="latest" title="The latest first">
                {entries.into_iter().map(|entry| view! { <NoteArticle entry fields=None /> }).collect_view()}
                {pager.map(|pager| view! { <PagerFooter pager /> })}
            </Card>
        }
        .prerender()
    }
}
