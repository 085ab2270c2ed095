//! Markdown that a user wrote.

use cascadeboard_present::words::sanitize_lines;
use leptos::prelude::*;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, html::push_html};

use crate::prerender::Prerender;

#[component]
pub fn Markdown(text: String) -> impl IntoView {
    view! { <div class="markdown" inner_html=to_html(&text)></div> }.prerender()
}

/// HTML stays text, an image becomes a link, and a link works only to the web, to mail or to this server.
fn to_html(markdown: &str) -> String {
    let (markdown, mut html) = (sanitize_lines(markdown), String::new());
    let events = Parser::new_ext(&markdown, Options::ENABLE_STRIKETHROUGH).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
            let is_mail = link_type == pulldown_cmark::LinkType::Email;
            Event::InlineHtml(
                opening_of_link(&if is_mail { format!("mailto:{dest_url}") } else { dest_url.to_string() }).into(),
            )
        }
        Event::End(TagEnd::Link | TagEnd::Image) => Event::InlineHtml("</a>".into()),
        // The page has headings of its own.
        Event::Start(Tag::Heading { .. }) => Event::Html("<p><strong>".into()),
        Event::End(TagEnd::Heading(_)) => Event::Html("</strong></p>".into()),
        Event::SoftBreak => Event::HardBreak,
        event => event,
    });
    push_html(&mut html, events);
    html
}

fn opening_of_link(target: &str) -> String {
    let lower = target.to_ascii_lowercase();
    if ["https://", "http://", "mailto:", "/"].iter().any(|start| lower.starts_with(start)) {
        format!(r#"<a href="{}" rel="nofollow noreferrer">"#, html_escape::encode_double_quoted_attribute(target))
    } else {
        "<a>".into()
    }
}

#[cfg(test)]
mod tests {
    use super::to_html;

    #[test]
    fn markup_is_shown_and_nothing_runs_or_loads() {
        for (markdown, html) in [
            ("**a** `sys_id`\nb", "<p><strong>a</strong> <code>sys_id</code><br />\nb</p>\n"),
            ("a <b onclick=x>", "<p>a &lt;b onclick=x&gt;</p>\n"),
            ("<script>x</script>", "<pre><code>&lt;script&gt;x&lt;/script&gt;</code></pre>\n"),
            ("[a](JavaScript:x) [b](&#106;avascript:x) <data:x>", "<p><a>a</a> <a>b</a> <a>data:x</a></p>\n"),
            (
                "![a](https://example.com/\"x)",
                "<p><a href=\"https://example.com/&quot;x\" rel=\"nofollow noreferrer\">a</a></p>\n",
            ),
        ] {
            assert_eq!(to_html(markdown), html);
        }
    }
}
