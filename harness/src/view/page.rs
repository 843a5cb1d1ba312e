//! Joins the page's sources and the films into one file.
//!
//! Nothing from a source is written as text: it is all inside the compressed data. So no name can
//! become markup.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Map, Value, json};

use super::coding::put_unsigned;
use super::film::Film;
use super::parting::Parting;

const TEMPLATE: &str = include_str!("../../viewer/page.html");
const STYLE: &str = include_str!("../../viewer/page.css");

macro_rules! modules {
    ($($name:literal)+) => {
        [$(($name, include_str!(concat!("../../viewer/src/", $name, ".js")))),+]
    };
}

const MODULES: &[(&str, &str)] = &modules![
    "address" "areas" "camera" "coding" "dom" "events" "figure" "film" "format" "gpu" "input" "inspector"
    "joints" "keys" "layer" "legend" "main" "markings" "mesh" "palette" "parting" "picture" "playback" "plot"
    "renderer" "session" "shaders" "stage" "surfaces" "timeline" "track" "tubes" "units" "vantage" "vector"
];

pub fn assemble(first_tick: u64, films: &[Film], parting: Option<&Parting>) -> io::Result<String> {
    let data = BASE64_STANDARD.encode(pack(first_tick, films, parting)?);
    Ok(TEMPLATE.replace("/*STYLE*/", STYLE).replace("/*MODULES*/", &import_map()).replace("/*DATA*/", &data))
}

/// Each module as a `data:` address, so that the browser links them as they are written.
fn import_map() -> String {
    let entry = |&(name, source): &(&str, &str)| {
        let named = BASE64_STANDARD.encode(format!("{source}//# sourceURL={name}.js\n"));
        (format!("#viewer/{name}"), Value::from(format!("data:text/javascript;charset=utf-8;base64,{named}")))
    };
    json!({ "imports": MODULES.iter().map(entry).collect::<Map<_, _>>() }).to_string()
}

/// The length of a JSON header, the header, and each film's body, under gzip.
fn pack(first_tick: u64, films: &[Film], parting: Option<&Parting>) -> io::Result<Vec<u8>> {
    let headers: Vec<_> = films.iter().map(Film::header).collect();
    // A tick can be too large for a JavaScript number.
    let header =
        json!({ "first_tick": first_tick.to_string(), "films": headers, "parting": parting }).to_string();
    let mut length = Vec::new();
    put_unsigned(&mut length, header.len() as u64);
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    for part in [&length[..], header.as_bytes()].into_iter().chain(films.iter().flat_map(Film::body)) {
        packed.write_all(part)?;
    }
    packed.finish()
}
