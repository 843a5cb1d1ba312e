//! Wavefront OBJ: its vertices and faces. The crates for it read decimals through floats.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use tautline_base::limits::MAX_FACE_CORNERS;
use tautline_engine::{Fx, Vec3};

use super::{Model, Parsed, polygon};
use crate::error::excerpt;

pub(super) fn parse(bytes: &[u8]) -> Parsed<Model> {
    // Only names and comments can be other than ASCII, and they are passed over.
    let text = String::from_utf8_lossy(bytes);
    let (mut model, mut statement) = (Model::default(), String::new());
    // The blank line ends a statement that the last line would continue.
    for (line, number) in text.trim_start_matches('\u{feff}').lines().chain([""]).zip(1_u32..) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.push_str(line.trim_end_matches('\\'));
        if line.ends_with('\\') {
            statement.push(' ');
            continue;
        }
        let mut words = statement.split_ascii_whitespace();
        match words.next() {
            Some("v") => add_vertex(&mut model, words),
            Some("f") => add_face(&mut model, words, number),
            Some("surf") => Err("a free-form surface cannot be read; export it as faces".into()),
            _ => Ok(()),
        }
        .map_err(|problem| format!("line {number}: {problem}"))?;
        statement.clear();
    }
    if model.vertices.is_empty() { Err("it has no vertices".into()) } else { Ok(model) }
}

fn add_vertex<'a>(model: &mut Model, mut words: impl Iterator<Item = &'a str>) -> Parsed {
    model.check_room(1, 0)?;
    let mut coordinate = || -> Parsed<Fx> {
        let word = words.next().ok_or("a vertex needs three numbers")?;
        word.parse().map_err(|error| format!("`{}`: {error}", excerpt(word)))
    };
    model.vertices.push(Vec3::new(coordinate()?, coordinate()?, coordinate()?));
    Ok(())
}

fn add_face<'a>(model: &mut Model, words: impl Iterator<Item = &'a str>, line: u32) -> Parsed {
    let most = MAX_FACE_CORNERS as usize;
    let corners =
        words.take(most + 1).map(|word| corner(word, model.vertices.len())).collect::<Parsed<Vec<_>>>()?;
    if !(3..=most).contains(&corners.len()) {
        return Err(format!("a face needs from 3 to {most} corners"));
    }
    model.check_room(0, corners.len() - 2)?;
    if model.flaw.is_none() && polygon::triangulate(&model.vertices, corners, &mut model.triangles).is_none()
    {
        model.flaw = Some(format!("line {line}: the face has no area, or crosses itself"));
    }
    Ok(())
}

/// The vertex of a corner such as `3`, `3/1/2` or `-1`, when so many vertices have been given.
fn corner(word: &str, count: usize) -> Parsed<u32> {
    let number = word.split('/').next().and_then(|number| number.parse::<i64>().ok());
    let number = number.ok_or_else(|| format!("`{}` is not a vertex's number", excerpt(word)))?;
    let index = if number < 0 { count as i64 + number } else { number - 1 };
    if (0..count as i64).contains(&index) {
        return Ok(index as u32);
    }
    Err(format!("the face uses vertex {number}, but only vertices 1 to {count} come before it"))
}
