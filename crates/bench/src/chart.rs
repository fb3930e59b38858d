//! Draws the hot calls' rates as bars.

use std::fmt::Write;

/// The name and the colour of each bar of a row.
const SERIES: [(&str, &str); 4] = [
    ("Plaudit", "#0072b2"),
    ("Plain Redis", "#d55e00"),
    ("Plain Postgres", "#009e73"),
    ("Ceiling", "#c8c8c8"),
];
const LEFT: u32 = 210;
const WIDTH: f64 = 500.0;
const BAR: u32 = 10;
const ROW: u32 = 5 * BAR;

pub fn draw(rows: &[(&str, [f64; 4])]) -> String {
    let most = rows.iter().flat_map(|(_, rates)| *rates).fold(1.0, f64::max);
    let height = 60 + ROW * u32::try_from(rows.len()).unwrap();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='780' height='{height}' font-family='sans-serif' \
         font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n\
         <text x='10' y='20' font-weight='bold'>Calls a second, at 128 in flight</text>\n"
    );
    let mut put = |element: String| writeln!(svg, "{element}").unwrap();
    for ((name, colour), x) in SERIES.into_iter().zip((LEFT..).step_by(130)) {
        put(format!("<rect x='{x}' y='32' width='{BAR}' height='{BAR}' fill='{colour}'/>"));
        put(format!("<text x='{}' y='42'>{name}</text>", x + 15));
    }
    for ((name, rates), top) in rows.iter().zip((56..).step_by(ROW as usize)) {
        put(format!("<text x='{}' y='{}' text-anchor='end'>{name}</text>", LEFT - 8, top + 24));
        for (((_, colour), rate), y) in
            SERIES.into_iter().zip(rates).zip((top..).step_by(BAR as usize))
        {
            let width = WIDTH * rate.max(0.0) / most;
            put(format!(
                "<rect x='{LEFT}' y='{y}' width='{width:.0}' height='9' fill='{colour}'/>"
            ));
            let x = f64::from(LEFT) + width + 4.0;
            put(format!("<text x='{x:.0}' y='{}' font-size='9'>{rate:.0}</text>", y + 8));
        }
    }
    svg + "</svg>\n"
}
