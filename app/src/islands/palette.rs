//! The palette, which finds a page, a benchmark, a run or a sample as its name is typed.

use leptos::{html, prelude::*, task::spawn_local};
use web_sys::{Element, HtmlElement, KeyboardEvent, MouseEvent, SubmitEvent};

use super::Disposable;
use crate::browser::dom;

/// With no script the link opens the page at `href`, which is also where the palette gets its lists.
#[island]
pub fn Palette(href: String) -> impl IntoView {
    let (dialog, input) = (NodeRef::<html::Dialog>::new(), NodeRef::<html::Input>::new());
    let search = Search {
        href: StoredValue::new(href.clone()),
        input,
        results: NodeRef::new(),
        is_waiting: RwSignal::new(false),
        opens_at_once: StoredValue::new(false),
    };
    let open = move |event: MouseEvent| {
        event.prevent_default();
        _ = dialog.get_untracked().map(|dialog| dialog.show_modal());
        _ = input.get_untracked().map(|input| input.select());
        search.ask();
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        search.open();
    };
    let on_key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowDown" => search.choose(1),
            "ArrowUp" => search.choose(-1),
            _ => return,
        }
        event.prevent_default();
    };
    let close_from_outside = move |event: MouseEvent| {
        _ = dialog
            .get_untracked()
            .filter(|dialog| ***dialog == event_target::<Element>(&event))
            .map(|dialog| dialog.close());
    };
    Disposable(view! {
        <a id="open-palette" class="quiet-link" href=href on:click=open>
            "Find "
            <kbd class="with-islands max-md:hidden">"Ctrl K"</kbd>
        </a>
        <dialog id="palette" aria-label="Find" node_ref=dialog on:click=close_from_outside>
            <form on:submit=submit>
                <input
                    type="text"
                    autocomplete="off"
                    placeholder="A page, benchmark, run or sample"
                    aria-label="Find a page, benchmark, run or sample"
                    node_ref=input
                    on:input=move |_| search.ask()
                    on:keydown=on_key
                />
            </form>
            <div
                class="found"
                aria-busy=move || search.is_waiting.get().then_some("true")
                node_ref=search.results
            ></div>
            <footer>"↑ and ↓ choose, Enter opens, Escape closes. On a page, ? lists the keys."</footer>
        </dialog>
    })
}

#[derive(Clone, Copy)]
struct Search {
    href: StoredValue<String>,
    input: NodeRef<html::Input>,
    results: NodeRef<html::Div>,
    is_waiting: RwSignal<bool>,
    /// Enter was pressed before the list for the last letter had come.
    opens_at_once: StoredValue<bool>,
}

impl Search {
    fn typed(self) -> Option<String> {
        Some(self.input.try_get_untracked()??.value())
    }

    /// One request is under way at a time.
    fn ask(self) {
        self.opens_at_once.set_value(false);
        if !self.is_waiting.get_untracked() {
            self.is_waiting.set(true);
            spawn_local(async move { _ = self.catch_up().await });
        }
    }

    async fn catch_up(self) -> Option<()> {
        let html = loop {
            let (typed, href) = (self.typed()?, self.href.try_get_value()?);
            let response = dom::get(&dom::with_parameter(&href, "q", &typed)).await;
            if self.typed()? == typed {
                break response.ok().and_then(|response| dom::parse(&response.body)?.get_element_by_id("found"));
            }
        };
        let html = html.map_or("<p>The server did not answer.</p>".into(), |found| found.inner_html());
        self.results.get_untracked()?.set_inner_html(&html);
        self.is_waiting.set(false);
        self.choose(0);
        self.opens_at_once.get_value().then(|| self.open())
    }

    fn links(self) -> Vec<HtmlElement> {
        self.results.get_untracked().map(|results| dom::find_within(&results, "a")).unwrap_or_default()
    }

    fn choose(self, step: isize) {
        let links = self.links();
        let current = links.iter().position(|link| link.has_attribute("aria-current")).unwrap_or(0);
        let Some(next) = links.get((current + links.len()).saturating_add_signed(step) % links.len().max(1)) else {
            return;
        };
        _ = links[current].remove_attribute("aria-current");
        _ = next.set_attribute("aria-current", "true");
        next.scroll_into_view_with_bool(false);
        _ = self.input.get_untracked().map(|input| input.set_attribute("aria-activedescendant", &next.id()));
    }

    fn open(self) {
        if self.is_waiting.get_untracked() {
            return self.opens_at_once.set_value(true);
        }
        self.links().iter().filter(|link| link.has_attribute("aria-current")).for_each(HtmlElement::click);
    }
}
