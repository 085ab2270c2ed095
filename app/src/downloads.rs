//! A page's tables and charts as files.

use cascadeboard_board::Result;
use cascadeboard_model::{RunRef, UnknownValue, count};
use cascadeboard_present::{
    chart::{Chart, SvgOptions},
    sentence,
    table::{Table, TextFormat, markdown_text},
    words::capitalised,
};

use crate::{chart_choice::ChartChoice, context::PageContext, environment::ORDER_KEY};

pub struct Download {
    /// Only ASCII letters, digits, hyphens and a dot, so it is safe in a header.
    pub file_name: String,
    pub media_type: &'static str,
    pub content: String,
}

/// What a Markdown or SVG file says besides its figures, so that it can be read away from its page.
pub struct Provenance {
    /// The benchmark, the settings and the filters, in a sentence.
    pub view: String,
    pub runs: Vec<RunRef>,
    /// The page's finding, and then its caveats.
    pub remarks: Vec<String>,
}

/// `Runs: a; b.`, or nothing if there are none.
pub fn runs_in_words<'a>(runs: impl IntoIterator<Item = &'a RunRef>) -> Option<String> {
    let runs = Vec::from_iter(runs);
    let labels: Vec<_> = runs.iter().map(|run| run.label()).collect();
    Some(format!(
        "{}{}: {}.",
        capitalised(runs.first()?.noun()),
        if runs.len() == 1 { "" } else { "s" },
        labels.join("; ")
    ))
}

/// A table that is too long to hold in memory at once.
pub trait TableInParts {
    /// The [`Table::name`] of the parts.
    fn name(&self) -> &'static str;

    /// At least one table, all with the same columns. Each is dropped before the next is made.
    fn parts<'a>(&'a self, cx: &'a PageContext) -> Result<Box<dyn Iterator<Item = Table> + 'a>>;
}

/// What a page offers for download, in the order of the page.
#[derive(Default)]
pub struct Downloads<'a>(Vec<Source<'a>>);

enum Source<'a> {
    Table(&'a Table),
    TableInParts(&'a dyn TableInParts),
    Chart(&'a Chart),
}

#[derive(Clone, Copy)]
pub enum FileFormat {
    Csv,
    Markdown,
    Latex,
    Svg,
}

impl FileFormat {
    pub fn file_name(self, name: &str) -> String {
        let extension = match self {
            Self::Csv => "csv",
            Self::Markdown => "md",
            Self::Latex => "tex",
            Self::Svg => "svg",
        };
        format!("{name}.{extension}")
    }

    fn media_type(self) -> &'static str {
        match self {
            Self::Csv => TextFormat::Csv.media_type(),
            // Plain text, so that a browser shows it.
            Self::Markdown | Self::Latex => TextFormat::Table.media_type(),
            Self::Svg => "image/svg+xml",
        }
    }
}

impl<'a> Downloads<'a> {
    pub fn table(self, table: &'a Table) -> Self {
        self.tables([table])
    }

    /// Takes a list or an `Option`.
    pub fn tables(mut self, tables: impl IntoIterator<Item = &'a Table>) -> Self {
        self.0.extend(tables.into_iter().map(Source::Table));
        self
    }

    pub fn table_in_parts(mut self, table: &'a dyn TableInParts) -> Self {
        self.0.push(Source::TableInParts(table));
        self
    }

    pub fn chart(self, chart: &'a Chart) -> Self {
        self.charts([chart])
    }

    /// Takes a list or an `Option`.
    pub fn charts(mut self, charts: impl IntoIterator<Item = &'a Chart>) -> Self {
        self.0.extend(charts.into_iter().map(Source::Chart));
        self
    }

    /// Writes the file called `wanted`. The error for an unknown name lists the known ones.
    pub fn write(&self, cx: &PageContext, wanted: &str, provenance: &Provenance) -> Result<Download> {
        let files = || self.0.iter().flat_map(|source| source.formats().iter().map(move |&format| (source, format)));
        let file_name = |(source, format): &(&Source, FileFormat)| format.file_name(source.name());
        let (source, format) = files()
            .find(|file| file_name(file) == wanted)
            .ok_or_else(|| UnknownValue::new("download", wanted, files().map(|file| file_name(&file))))?;
        let content = match source {
            Source::Table(table) => write_table(cx, format, provenance, &mut std::iter::once(Table::clone(table))),
            Source::TableInParts(table) => write_table(cx, format, provenance, &mut table.parts(cx)?),
            Source::Chart(chart) => write_chart(cx, chart, provenance),
        };
        Ok(Download {
            file_name: format!("{}-{wanted}", cx.benchmark.row.slug),
            media_type: format.media_type(),
            content,
        })
    }
}

impl Source<'_> {
    fn name(&self) -> &'static str {
        match self {
            Self::Table(table) => table.name,
            Self::TableInParts(table) => table.name(),
            Self::Chart(chart) => chart.name,
        }
    }

    fn formats(&self) -> &'static [FileFormat] {
        match self {
            Self::Table(_) | Self::TableInParts(_) => &[FileFormat::Csv, FileFormat::Markdown, FileFormat::Latex],
            Self::Chart(_) => &[FileFormat::Svg],
        }
    }
}

fn write_table(
    cx: &PageContext,
    format: FileFormat,
    provenance: &Provenance,
    parts: &mut dyn Iterator<Item = Table>,
) -> String {
    let mut first = Table { simulated: cx.is_simulated(), ..parts.next().unwrap_or_default() };
    first.sort_by_key(cx.params.get(ORDER_KEY));
    if let FileFormat::Markdown = format {
        let about = [format!("{}. {}", first.title, first.caption), provenance.view.clone()];
        let about = about.into_iter().chain(runs_in_words(&provenance.runs)).map(|text| markdown_text(text.trim()));
        let remarks = about.chain(provenance.remarks.iter().map(|remark| sentence::markdown(remark)));
        let remarks: String = remarks.map(|remark| remark + "\n").collect();
        return format!("{}\n{remarks}", first.to_markdown_with(parts));
    }
    if let FileFormat::Latex = format {
        let about = [format!("{}. {}", first.title, first.caption).trim().into(), provenance.view.clone()];
        let about = about.into_iter().chain(runs_in_brief(provenance.runs.iter().collect()));
        let remarks = about.chain(provenance.remarks.iter().map(|remark| sentence::plain(remark)));
        return first.to_latex_with(parts, &remarks.collect::<Vec<_>>());
    }
    let csv = first.to_csv_with(parts);
    // Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
    if csv.is_ascii() { csv } else { format!("\u{feff}{csv}") }
}

/// For a chart's footer and a caption, which a long list would dwarf.
fn runs_in_brief(runs: Vec<&RunRef>) -> Option<String> {
    const MOST_NAMED: usize = 12;
    if runs.len() > MOST_NAMED { Some(count(runs.len(), "run") + ".") } else { runs_in_words(runs) }
}

fn write_chart(cx: &PageContext, chart: &Chart, provenance: &Provenance) -> String {
    let chart = &mut chart.clone();
    ChartChoice::of(&cx.current_page()).apply(chart);
    let heading = format!("{} · {}", cx.benchmark.row.name, chart.title);
    let runs = if chart.runs().is_empty() { provenance.runs.iter().collect() } else { chart.runs() };
    let about = [chart.caption.clone(), provenance.view.clone()]
        .into_iter()
        .chain(runs_in_brief(runs))
        .chain(provenance.remarks.iter().map(|remark| sentence::plain(remark)));
    let footer: Vec<_> = about.filter(|text| !text.is_empty()).collect();
    chart.to_svg(SvgOptions {
        heading: Some(&heading),
        footer: &footer,
        simulated: cx.is_simulated(),
        ..SvgOptions::default()
    })
}
