//! Rendering a view to HTML at once, which keeps the crate quick to compile.
//!
//! `into_any()` makes the compiler generate code to stream, resolve, build and rebuild each view's type, twice over.
//! Outside an island a view is only ever written as HTML, so server code calls [`Prerender::prerender`] in its place
//! and takes [`StaticChildren`], which generate that one path. A large component ends with it too, to keep its caller's
//! type small. Islands, and the components inside them, must use neither.

use leptos::{
    children::{ChildrenOptContainer, ToChildren},
    prelude::*,
    tachys::html::InertElement,
};

pub trait Prerender: RenderHtml + Sized {
    fn prerender(self) -> AnyView {
        from_html(self.to_html())
    }
}

impl<V: RenderHtml> Prerender for V {}

fn from_html(html: String) -> AnyView {
    InertElement::new(html).into_any()
}

/// A component's children, rendered before the component is called. They may borrow, unlike [`Children`].
pub struct StaticChildren(AnyView);

impl<F: FnOnce() -> V, V: RenderHtml> ToChildren<F> for StaticChildren {
    fn to_children(children: F) -> Self {
        Self(children().prerender())
    }
}

impl<V: RenderHtml> ToChildren<ChildrenOptContainer<V>> for StaticChildren {
    fn to_children(children: ChildrenOptContainer<V>) -> Self {
        Self(children.0.prerender())
    }
}

impl IntoRender for StaticChildren {
    type Output = AnyView;

    fn into_render(self) -> AnyView {
        self.0
    }
}
