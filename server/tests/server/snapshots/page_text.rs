//! What a page or an SVG says, whatever its markup: a line for each block, table row or chart.
//!
//! A link is `[text](target)`, a tooltip `«text»`, and a form or a control is described in `<...>`. Classes, ids, data
//! attributes, comments, scripts and wrapping elements leave no trace.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

const BLOCKS: &str = "article aside blockquote body br caption dd details div dl dt fieldset figcaption figure footer \
                      form h1 h2 h3 h4 h5 h6 header hr li main meta nav ol p pre section summary svg table title tr ul";
/// Blocks inside these are set apart by a space.
const ON_ONE_LINE: &str = "tr svg fieldset label a";
const SET_APART: &str = "dd label legend option small text";
const VOID: &str = "area base br col embed hr img input link meta source track wbr";
const UNSEEN: &str = "dialog script style template";

#[derive(Default)]
pub struct PageText {
    pub text: String,
    /// The target of each `<a>`, as the page has it.
    pub links: Vec<String>,
}

impl PageText {
    pub fn of(markup: &str) -> Self {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let mut reader = Reader::default();
        for token in Tokenizer::new_with_emitter(markup, emitter) {
            match token.unwrap() {
                Token::StartTag(tag) => reader.open(&Element(tag)),
                Token::EndTag(tag) => reader.close(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => reader.write(&String::from_utf8_lossy(&text.value)),
                _ => {}
            }
        }
        reader.end_line();
        reader.page
    }
}

/// Sorts the query by key. Repeats of one key keep their order, which has a meaning.
pub fn with_sorted_query(address: &str) -> String {
    let (address, anchor) = address.split_at(address.find('#').unwrap_or(address.len()));
    match address.split_once('?') {
        Some((path, query)) => format!("{path}?{}{anchor}", sorted(query)),
        None => format!("{address}{anchor}"),
    }
}

fn sorted(query: &str) -> String {
    let mut pairs: Vec<_> = query.split('&').collect();
    pairs.sort_by_key(|pair| pair.split('=').next());
    pairs.join("&")
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|one| one == name)
}

struct Element(StartTag<()>);

impl Element {
    fn name(&self) -> String {
        String::from_utf8_lossy(&self.0.name).into()
    }

    fn get(&self, attribute: &str) -> Option<String> {
        let found = self.0.attributes.iter().find(|(name, _)| name.as_slice() == attribute.as_bytes());
        found.map(|(_, value)| String::from_utf8_lossy(&value.value).into())
    }

    /// `<name a=1 b>`, with those of `attributes` that the element has.
    fn describe(&self, attributes: &str) -> String {
        let attribute = |name: &str| match self.get(name)?.as_str() {
            "" if name == "value" => None,
            "" => Some(format!(" {name}")),
            address if name == "action" => Some(format!(" {name}={}", with_sorted_query(address))),
            value => Some(format!(" {name}={value}")),
        };
        format!("<{}{}>", self.name(), attributes.split(' ').filter_map(attribute).collect::<String>())
    }

    /// What is written before the element's content, and after it.
    fn brackets(&self) -> (String, String) {
        let before = |text: String| (text, String::new());
        match self.name().as_str() {
            "a" => {
                let target = with_sorted_query(&self.get("href").unwrap_or_default());
                ("[".into(), format!("]({target})"))
            }
            "title" => ("«".into(), "»".into()),
            "meta" if self.get("name").as_deref() == Some("description") => before(self.describe("name content")),
            "h1" => before("# ".into()),
            "h2" | "h3" | "h4" => before("## ".into()),
            "td" | "th" => before(" | ".into()),
            "form" => before(self.describe("method action enctype")),
            "input" => before(self.describe("type name value checked required multiple placeholder")),
            "select" | "textarea" => (self.describe("name required"), "</>".into()),
            "button" => (self.describe("name value"), "</>".into()),
            "option" => {
                let chosen = if self.get("selected").is_some() { "*" } else { "" };
                (format!("({chosen}{}: ", self.get("value").unwrap_or_default()), ")".into())
            }
            _ => Default::default(),
        }
    }

    fn remarks(&self) -> String {
        let tooltip = self.get("title").map(|title| format!("«{title}»"));
        let states = ["aria-current", "aria-sort"].map(|state| self.get(state).map(|value| format!("<{value}>")));
        tooltip.into_iter().chain(states.into_iter().flatten()).collect()
    }
}

struct OpenElement {
    name: String,
    ending: String,
    is_unseen: bool,
}

#[derive(Default)]
struct Reader {
    page: PageText,
    line: String,
    open: Vec<OpenElement>,
    /// Those of the open form. They are written at its end, sorted like a query.
    hidden_fields: Vec<(String, String)>,
}

impl Reader {
    fn open(&mut self, element: &Element) {
        let name = element.name();
        if element.get("type").as_deref() == Some("hidden") {
            return self.add_hidden_field(element);
        }
        self.separate(&name);
        self.page.links.extend(element.get("href").filter(|_| name == "a"));
        let (beginning, ending) = element.brackets();
        let is_second_drawing = element.get("class").as_deref() == Some("narrow");
        let is_unseen = is_among(UNSEEN, &name) || element.get("hidden").is_some() || is_second_drawing;
        self.open.push(OpenElement { name: name.clone(), ending: ending + &element.remarks(), is_unseen });
        self.write(&beginning);
        if element.0.self_closing || is_among(VOID, &name) {
            self.close(&name);
        }
    }

    fn add_hidden_field(&mut self, element: &Element) {
        let [name, value] = ["name", "value"].map(|attribute| element.get(attribute).unwrap_or_default());
        let value = if name == "query" { sorted(&value) } else { with_sorted_query(&value) };
        self.hidden_fields.push((name, value));
    }

    fn close(&mut self, name: &str) {
        let ending = self.open.last().filter(|open| open.name == name).map(|open| open.ending.clone());
        self.write(&ending.unwrap_or_else(|| panic!("</{name}> closes nothing, after {:?}", self.line)));
        if name == "form" {
            self.end_form();
        }
        self.open.pop();
        self.separate(name);
    }

    fn end_form(&mut self) {
        let mut fields = std::mem::take(&mut self.hidden_fields);
        fields.sort_by(|(one, _), (other, _)| one.cmp(other));
        let fields: String = fields.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        self.separate("form");
        self.write(&format!("</form{fields}>"));
    }

    fn separate(&mut self, name: &str) {
        let is_on_one_line = self.open.iter().any(|open| is_among(ON_ONE_LINE, &open.name));
        if is_among(SET_APART, name) || is_among(BLOCKS, name) && is_on_one_line {
            self.line.push(' ');
        } else if is_among(BLOCKS, name) {
            self.end_line();
        }
    }

    fn write(&mut self, text: &str) {
        if !self.open.iter().any(|open| open.is_unseen) {
            self.line += text;
        }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let words: Vec<_> = line.split_ascii_whitespace().collect();
        if !words.is_empty() {
            self.page.text += &(words.join(" ") + "\n");
        }
    }
}

#[test]
fn page_text_ignores_markup_and_keeps_what_is_said() {
    let plain = r#"<p>A &lt;b&gt; <a href="/x?run=2&amp;by=a&amp;run=1" title="tip">link</a></p><p>Next</p>"#;
    let wrapped = r#"<div class="a"><leptos-island data-props="1"><p>A <!>&lt;b>
        <a title="tip" href="/x?by=a&run=2&run=1"><span>li</span>nk</a></p></leptos-island>Next<script>1<2</script></div>"#;
    for markup in [plain, wrapped] {
        assert_eq!(PageText::of(markup).text, "A <b> [link](/x?by=a&run=2&run=1)«tip»\nNext\n");
    }
}
