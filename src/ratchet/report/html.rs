//! A [`Report`] as one page, with no script and nothing to fetch. `chart` draws its charts.

use std::fmt::{self, Display, Formatter, Write};

use super::{Report, Status, chart};

/// A table with longer lines takes the whole width of the page.
const HALF_WIDTH_CHARS: usize = 78;
const HEAD: &str = concat!(
    r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>scantpy ratchet report</title>
<style>
"#,
    include_str!("page.css"),
    "</style>\n<h1>Ratchet report</h1>\n"
);

/// Text, with all that HTML would read as markup escaped.
pub fn escaped(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            _ => f.write_char(c),
        })
    })
}

/// A paragraph of our own, in which backquotes mark code.
fn paragraph(f: &mut Formatter, class: &str, text: &str) -> fmt::Result {
    write!(f, r#"<p class="{class}">"#)?;
    for (index, part) in text.split('`').enumerate() {
        match index % 2 {
            0 => escaped(part).fmt(f)?,
            _ => write!(f, "<code>{}</code>", escaped(part))?,
        }
    }
    f.write_str("</p>\n")
}

fn table(f: &mut Formatter, rows: &[Vec<String>], left: usize) -> fmt::Result {
    f.write_str(r#"<div class="scroll"><table>"#)?;
    for (index, row) in rows.iter().enumerate() {
        let tag = if index == 0 { "th" } else { "td" };
        f.write_str("\n<tr>")?;
        for (column, cell) in row.iter().enumerate() {
            let class = if column < left {
                r#" class="name""#
            } else {
                ""
            };
            write!(f, "<{tag}{class}>{}</{tag}>", escaped(cell))?;
        }
    }
    f.write_str("</table></div>\n")
}

impl Report<'_> {
    /// The page.
    pub fn html(&self) -> String {
        fmt::from_fn(|f| self.page(f)).to_string()
    }

    fn page(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(HEAD)?;
        paragraph(f, "lead", &self.headline())?;
        for note in self.input.notes() {
            writeln!(f, r#"<p class="note">{}</p>"#, escaped(&note))?;
        }
        for diagnosis in &self.diagnoses {
            paragraph(f, "warning", &diagnosis.message)?;
        }
        f.write_str("<main>\n")?;
        // The cards with charts come first, so that none stands beside an empty one.
        let mut metrics = Vec::from_iter(&self.metrics);
        metrics.sort_by_key(|status| !status.metric.shows(&self.totals));
        for status in metrics {
            self.section(f, status)?;
        }
        for sheet in self.sheets() {
            let class = if sheet.width() > HALF_WIDTH_CHARS {
                "wide"
            } else {
                ""
            };
            writeln!(
                f,
                r#"<section class="{class}"><h2>{}</h2>"#,
                escaped(&sheet.title)
            )?;
            if !sheet.note.is_empty() {
                paragraph(f, "note", &sheet.note)?;
            }
            table(f, &sheet.rows, sheet.names)?;
            f.write_str("</section>\n")?;
        }
        f.write_str("</main>\n</html>\n")
    }

    fn section(&self, f: &mut Formatter, status: &Status) -> fmt::Result {
        let metric = status.metric;
        writeln!(
            f,
            r#"<section id="{}"><h2>{}</h2>"#,
            metric.name,
            metric.title()
        )?;
        paragraph(
            f,
            "note",
            &format!("{} Warns when: {}.", metric.definition, metric.threshold),
        )?;
        for warning in &status.warnings {
            paragraph(f, "warning", &format!("Warning: {warning}."))?;
        }
        for note in status
            .no_data
            .map(String::from)
            .into_iter()
            .chain(self.trend_note(status))
        {
            paragraph(f, "plain", &note)?;
        }
        let rows = self.metric_rows(metric);
        if !rows.is_empty() {
            chart::draw(f, self, metric)?;
            f.write_str("<details><summary>Numbers</summary>")?;
            table(f, &rows, 1)?;
            f.write_str("</details>\n")?;
        }
        f.write_str("</section>\n")
    }
}
