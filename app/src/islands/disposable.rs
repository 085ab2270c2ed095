//! Lets a page swap free an island.

use leptos::{
    attr::{Attribute, any_attribute::AnyAttribute},
    prelude::*,
    tachys::{
        hydration::Cursor,
        view::{Position, PositionState},
    },
};

/// A view whose hydrated state belongs to the island's reactive owner.
///
/// `#[island]` leaks that state, which holds the island's listeners and elements, and through them the whole old page.
pub struct Disposable<V>(pub V);

/// An island is only rendered on the server and hydrated, and loads nothing, so there is nothing to build or resolve.
impl<V> Render for Disposable<V> {
    type State = ();

    fn build(self) {}

    fn rebuild(self, (): &mut ()) {}
}

impl<V: AddAnyAttr> AddAnyAttr for Disposable<V> {
    type Output<NewAttr: Attribute> = Disposable<V::Output<NewAttr>>;

    fn add_any_attr<NewAttr: Attribute>(self, attribute: NewAttr) -> Self::Output<NewAttr> {
        Disposable(self.0.add_any_attr(attribute))
    }
}

impl<V: RenderHtml> RenderHtml for Disposable<V> {
    type AsyncOutput = Self;
    type Owned = Disposable<V::Owned>;

    const MIN_LENGTH: usize = V::MIN_LENGTH;

    fn dry_resolve(&mut self) {}

    async fn resolve(self) -> Self {
        self
    }

    fn to_html_with_buf(
        self,
        html: &mut String,
        position: &mut Position,
        escape: bool,
        mark_branches: bool,
        attributes: Vec<AnyAttribute>,
    ) {
        self.0.to_html_with_buf(html, position, escape, mark_branches, attributes);
    }

    fn hydrate<const FROM_SERVER: bool>(self, cursor: &Cursor, position: &PositionState) {
        StoredValue::new_local(self.0.into_owned().hydrate::<FROM_SERVER>(cursor, position));
    }

    fn into_owned(self) -> Self::Owned {
        Disposable(self.0.into_owned())
    }
}
