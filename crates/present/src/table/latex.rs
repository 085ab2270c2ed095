//! A table as LaTeX, for the booktabs package.

use cascadeboard_model::visible;

use super::{Cell, CellValue, Table, text::SIMULATED};

impl Table {
    /// The rows of `rest` follow its own. `remarks` go into its caption, so that a paper has them too.
    pub fn to_latex_with(&self, rest: impl Iterator<Item = Self>, remarks: &[String]) -> String {
        let line = |cells: Vec<String>| format!("    {} \\\\\n", cells.join(" & "));
        let rows =
            |table: &Self| table.rows.iter().map(|row| line(row.iter().map(latex_cell).collect())).collect::<String>();
        let alignment: String =
            (0..self.columns.len()).map(|column| if self.is_numeric(column) { 'r' } else { 'l' }).collect();
        let header = line(self.columns.iter().map(|column| latex_text(&column.heading())).collect());
        let body: String = [rows(self)].into_iter().chain(rest.map(|part| rows(&part))).collect();
        let caption = remarks.iter().map(String::as_str).chain(self.simulated.then_some(SIMULATED));
        let caption = caption.map(latex_text).collect::<Vec<_>>().join(" ");
        format!(
            "% Needs \\usepackage{{booktabs}}\n\\begin{{table}}\n  \\centering\n  \\caption{{{caption}}}\n  \\begin{{tabular}}{{{alignment}}}\n    \\toprule\n{header}    \\midrule\n{body}    \\bottomrule\n  \\end{{tabular}}\n\\end{{table}}\n"
        )
    }
}

fn latex_cell(cell: &Cell) -> String {
    let text = latex_text(&cell.plain());
    let with_minus = || if cell.figure().is_some() { text.replace('-', "$-$") } else { text.clone() };
    match cell.value {
        CellValue::Text(_) | CellValue::Code(_) | CellValue::Run(_) => text,
        CellValue::Number { .. } => with_minus(),
        CellValue::Score(_) | CellValue::Difference(_) => match with_minus().split_once(' ') {
            Some((value, remark)) => format!("{value} {{\\scriptsize {remark}}}"),
            None => with_minus(),
        },
    }
}

/// Text that LaTeX sets as it is: no commands, comments, dashes made of hyphens, or optional arguments.
fn latex_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in visible(text).chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '[' | ']' | '*' => escaped.extend(['{', character, '}']),
            '-' if escaped.ends_with('-') => escaped += "{}-",
            '\\' => escaped += r"\textbackslash{}",
            '~' => escaped += r"\textasciitilde{}",
            '^' => escaped += r"\textasciicircum{}",
            '<' => escaped += r"\textless{}",
            '>' => escaped += r"\textgreater{}",
            '|' => escaped += r"\textbar{}",
            '–' => escaped += "--",
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_figures_get_a_minus_sign() {
        let row =
            [Cell::text(r"[a_b] \input{x} 5% & --"), Cell::number(Some(-0.25), crate::words::signed), Cell::missing()];
        let table = Table { simulated: true, ..Table::new("test", "").columns(["#", "Gap", "n"]).rows([row]) };
        let latex = table.to_latex_with(std::iter::empty(), &["Of $1.".into()]);
        assert!(latex.contains(r"\caption{Of \$1. The data is simulated.}") && latex.contains(r"\begin{tabular}{lrr}"));
        assert!(latex.contains(r"    {[}a\_b{]} \textbackslash{}input\{x\} 5\% \& -{}- & $-$0.250 & -- \\"), "{latex}");
    }
}
