//! A [`Metric`]'s weeks as inline SVG, with a legend that gives the totals.

use std::fmt::{self, Formatter};

use super::html::escaped;
use super::metric::{Chart, Column, Metric};
use super::period::Period;
use super::{Report, label};
use crate::ratchet::cost::NO_DATA;
use crate::ratchet::tables::RUN_LOG_HOST;
use crate::ratchet::time::Week;

const LEFT: f64 = 52.0;
const TOP: f64 = 10.0;
const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 150.0;
const MAX_LABELS: usize = 4;
const MAX_BAR_WIDTH: f64 = 56.0;
/// As many as `page.css` has.
const COLOURS: usize = 6;

/// One line, or one colour of the bars.
struct Series<'a> {
    /// Its column's or its host's.
    name: String,
    column: &'a Column,
    /// Its numbers in each week of the chart.
    periods: Vec<Option<&'a Period>>,
    /// Its numbers in all of them, unless it is one host's.
    totals: Option<&'a Period>,
}

struct Plot<'a> {
    series: Vec<Series<'a>>,
    weeks: Vec<Week>,
    /// The value at the top of the axis.
    top: f64,
}

impl<'a> Series<'a> {
    fn all(report: &'a Report, metric: &'a Metric, weeks: &[Week]) -> Vec<Self> {
        let (chart, drawn) = metric.chart;
        let of_column = |column: &'a Column| Series {
            name: column.label().to_owned(),
            column,
            periods: (report.weeks.iter())
                .filter_map(|row| row.week.map(|_| Some(&row.period)))
                .collect(),
            totals: Some(&report.totals),
        };
        let hosts = report.hosts.iter().filter(|_| chart == Chart::Hosts);
        // The run log has no shell calls, by its nature.
        let hosts = hosts.filter(|(host, _)| {
            *host != RUN_LOG_HOST || metric.name != "computation_channel_fraction"
        });
        let hosts = hosts.map(|(host, own)| Series {
            name: label(host),
            column: &metric.columns[0],
            periods: weeks.iter().map(|&week| own.get(&Some(week))).collect(),
            totals: None,
        });
        let hosts = Vec::from_iter(hosts.filter(|host| host.values().next().is_some()));
        match hosts.len() {
            0 | 1 => metric.columns[..drawn].iter().map(of_column).collect(),
            _ => hosts,
        }
    }

    fn value(&self, week: usize) -> Option<f64> {
        self.column.value(self.periods[week]?)
    }

    /// Each with the index of its week.
    fn values(&self) -> impl Iterator<Item = (usize, f64)> {
        (0..self.periods.len()).filter_map(|week| Some((week, self.value(week)?)))
    }
}

/// Draws a chart and its legend, if there are weeks.
pub fn draw(f: &mut Formatter, report: &Report, metric: &Metric) -> fmt::Result {
    let weeks: Vec<Week> = report.weeks.iter().filter_map(|row| row.week).collect();
    if weeks.is_empty() {
        return Ok(());
    }
    let (chart, series) = (metric.chart.0, Series::all(report, metric, &weeks));
    let values = series.iter().flat_map(Series::values);
    let highest = values.map(|(_, value)| value).fold(0.0, f64::max);
    let top = match chart {
        // An even number, so that the middle line is a whole one.
        Chart::Bars => (highest / 2.0).ceil().max(1.0) * 2.0,
        Chart::Lines | Chart::Hosts => [0.1, 0.2, 0.5]
            .into_iter()
            .find(|&top| highest <= top)
            .unwrap_or(1.0),
        Chart::Stack => 1.0,
    };
    let plot = Plot { series, weeks, top };
    writeln!(
        f,
        r#"<svg viewBox="0 0 520 186" role="img" aria-label="{} by week">"#,
        metric.title()
    )?;
    plot.axes(f, chart)?;
    match chart {
        Chart::Lines | Chart::Hosts => plot.lines(f)?,
        Chart::Bars | Chart::Stack => plot.bars(f, chart == Chart::Stack)?,
    }
    f.write_str(r#"</svg><p class="legend">"#)?;
    for (colour, series) in plot.coloured() {
        let name = escaped(&series.name);
        write!(f, r#"<span><i class="s{colour}"></i>{name}"#)?;
        match series.totals {
            Some(all) if series.column.value(all).is_none() => write!(f, ": {NO_DATA}")?,
            Some(all) => write!(f, " <strong>{}</strong>", series.column.text(all))?,
            None => {}
        }
        f.write_str("</span> ")?;
    }
    f.write_str("</p>\n")
}

impl Plot<'_> {
    fn coloured(&self) -> impl Iterator<Item = (usize, &Series<'_>)> {
        (0..COLOURS).cycle().zip(&self.series)
    }

    fn slot(&self) -> f64 {
        WIDTH / self.weeks.len() as f64
    }

    fn x(&self, week: usize) -> f64 {
        LEFT + (week as f64 + 0.5) * self.slot()
    }

    fn y(&self, value: f64) -> f64 {
        TOP + HEIGHT * (1.0 - value / self.top)
    }

    fn axes(&self, f: &mut Formatter, chart: Chart) -> fmt::Result {
        for value in [0.0, self.top / 2.0, self.top] {
            let label = if chart == Chart::Bars {
                format!("{value}")
            } else {
                format!("{:.0}%", value * 100.0)
            };
            let y = self.y(value);
            write!(f, r#"<path class="grid" d="M{LEFT} {y}h{WIDTH}"/>"#)?;
            writeln!(
                f,
                r#"<text x="{}" y="{}" text-anchor="end">{label}</text>"#,
                LEFT - 6.0,
                y + 4.0
            )?;
        }
        for (index, week) in self
            .weeks
            .iter()
            .enumerate()
            .step_by(self.weeks.len().div_ceil(MAX_LABELS))
        {
            let (x, y) = (self.x(index), TOP + HEIGHT + 18.0);
            writeln!(
                f,
                r#"<text x="{x:.1}" y="{y}" text-anchor="middle">{week}</text>"#
            )?;
        }
        Ok(())
    }

    fn lines(&self, f: &mut Formatter) -> fmt::Result {
        for (colour, series) in self.coloured() {
            let mut previous = None;
            for (week, value) in series.values() {
                let (x, y, tip) = (self.x(week), self.y(value), self.tip(series, week));
                if let Some((from_x, from_y)) = previous.replace((x, y)) {
                    write!(
                        f,
                        r#"<path class="s{colour}" d="M{from_x:.1} {from_y:.1}L{x:.1} {y:.1}"/>"#
                    )?;
                }
                writeln!(
                    f,
                    r#"<circle class="s{colour}" cx="{x:.1}" cy="{y:.1}" r="4">{tip}</circle>"#
                )?;
            }
        }
        Ok(())
    }

    fn bars(&self, f: &mut Formatter, filled: bool) -> fmt::Result {
        let width = (self.slot() * 0.7).min(MAX_BAR_WIDTH);
        for week in 0..self.weeks.len() {
            let value = |series: &Series| series.value(week).unwrap_or(0.0);
            let whole = if filled {
                self.series.iter().map(value).sum()
            } else {
                1.0
            };
            let mut reached = 0.0;
            for (colour, series) in self.coloured().filter(|(_, series)| value(series) > 0.0) {
                let bottom = self.y(reached);
                reached += value(series) / whole;
                let (x, y) = (self.x(week) - width / 2.0, self.y(reached));
                let (height, tip) = (bottom - y, self.tip(series, week));
                let place =
                    format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#);
                writeln!(f, r#"<rect class="s{colour}" {place}>{tip}</rect>"#)?;
            }
        }
        Ok(())
    }

    fn tip(&self, series: &Series, week: usize) -> String {
        let text = series.periods[week].map(|period| series.column.text(period));
        let (name, text) = (escaped(&series.name), text.unwrap_or_default());
        format!("<title>{}, {name}: {text}</title>", self.weeks[week])
    }
}
