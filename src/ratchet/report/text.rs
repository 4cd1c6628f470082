//! A [`Report`] for the terminal.

use std::fmt;

use super::Report;
use crate::ratchet::terminal::table;

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        for status in &self.metrics {
            let metric = status.metric;
            writeln!(f, "\n{} (warns when: {})", metric.title(), metric.threshold)?;
            f.write_str(&table(&self.metric_rows(metric), 1))?;
            for note in status
                .no_data
                .map(String::from)
                .into_iter()
                .chain(self.trend_note(status))
            {
                writeln!(f, "  {note}")?;
            }
            for warning in &status.warnings {
                writeln!(f, "  warning: {warning}")?;
            }
        }
        for sheet in self.sheets() {
            write!(f, "\n{}\n{}", sheet.title, table(&sheet.rows, sheet.names))?;
            if !sheet.note.is_empty() {
                writeln!(f, "  {}", sheet.note)?;
            }
        }
        for diagnosis in &self.diagnoses {
            writeln!(f, "\nDiagnosis: {}", diagnosis.message)?;
        }
        Ok(())
    }
}
