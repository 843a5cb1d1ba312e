//! Draws the ratios as bars on a logarithmic scale, which start from a tie.

use std::path::Path;
use std::{fs, io};

/// The scale's ends, as powers of two.
const POWERS: [i32; 2] = [-4, 5];
/// In pixels.
const LEFT: f64 = 190.0;
const DOUBLING: f64 = 52.0;
const TOP: usize = 36;
const ROW: usize = 28;

fn x_of(ratio: f64) -> f64 {
    let [least, most] = POWERS.map(f64::from);
    LEFT + DOUBLING * (ratio.log2().clamp(least, most) - least)
}

/// Replaces the file only once the new one is whole.
pub fn save(path: &Path, ratios: &[(&str, Option<f64>)]) -> io::Result<()> {
    let draft = path.with_added_extension("part");
    fs::write(&draft, draw(ratios)).and_then(|()| fs::rename(&draft, path))
}

fn draw(ratios: &[(&str, Option<f64>)]) -> String {
    let (bottom, tie) = (TOP + ROW * ratios.len(), x_of(1.0));
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="710" height="{}" font-family="sans-serif" font-size="13">"#,
            bottom + 30
        ),
        "<title>Rapier's cost over tautline's</title>".into(),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        text(tie - 10.0, TOP - 12, "end", "Rapier is ahead"),
        text(tie + 10.0, TOP - 12, "start", "tautline is ahead"),
    ];
    for power in POWERS[0]..=POWERS[1] {
        let (x, colour) = (x_of(2_f64.powi(power)), if power == 0 { "black" } else { "gainsboro" });
        let label = format!("{}{}", if power < 0 { "1/" } else { "" }, 1 << power.abs());
        parts.push(format!(r#"<path d="M{x} {TOP}V{bottom}" stroke="{colour}"/>"#));
        parts.push(text(x, bottom + 18, "middle", &label));
    }
    for (&(name, ratio), top) in ratios.iter().zip((TOP..).step_by(ROW)) {
        parts.push(text(10.0, top + 19, "start", name));
        parts.push(match ratio {
            Some(ratio) => bar(ratio, top),
            None => text(tie + 6.0, top + 19, "start", "does not count"),
        });
    }
    parts.join("\n") + "\n</svg>\n"
}

fn bar(ratio: f64, top: usize) -> String {
    let (tie, end) = (x_of(1.0), x_of(ratio));
    let (colour, gap, anchor) =
        if ratio >= 1.0 { ("steelblue", 6.0, "start") } else { ("darkorange", -6.0, "end") };
    format!(r#"<path d="M{tie} {}H{end:.1}v18H{tie}z" fill="{colour}"/>"#, top + 5)
        + &text(end + gap, top + 19, anchor, &format!("{ratio:.2}"))
}

fn text(x: f64, y: usize, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y}" text-anchor="{anchor}">{words}</text>"#)
}
