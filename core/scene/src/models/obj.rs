//! Wavefront OBJ: its vertices and faces. The crates for it read decimals through floats.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use tautline_base::limits::MAX_FACE_CORNERS;
use tautline_engine::{Fx, NumberError, Vec3};

use super::model::Model;
use super::{Parsed, polygon};
use crate::error::excerpt;
use crate::source::decode;

pub(super) fn parse(bytes: &[u8]) -> Parsed<Model> {
    // Only names and comments can be in a legacy encoding, and they are passed over.
    let (text, _) = decode(bytes);
    let (mut reader, mut statement) = (Reader::default(), String::new());
    // The blank line ends a statement that the last line would continue.
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).chain([""]).zip(1_u32..) {
        // Files that were joined end to end keep their byte order marks.
        let line = without_comment(line.trim_start_matches('\u{feff}')).trim_end();
        statement.push_str(line.trim_end_matches('\\'));
        if line.ends_with('\\') {
            statement.push(' ');
            continue;
        }
        reader.line = number;
        reader.statement(&statement)?;
        statement.clear();
    }
    reader.finish()
}

/// What older C libraries on Windows print for NaN and infinity, after a sign.
const WINDOWS_NON_FINITE: [&str; 4] = ["1.#QNAN", "1.#SNAN", "1.#IND", "1.#INF"];

fn without_comment(line: &str) -> &str {
    // Cutting `1.#INF` at its `#` would leave the number 1.
    let in_number = |at: usize| {
        let word = at.checked_sub(2).and_then(|start| line.get(start..)).unwrap_or_default();
        WINDOWS_NON_FINITE.iter().any(|name| word.starts_with(name))
    };
    line.match_indices('#').find(|&(at, _)| !in_number(at)).map_or(line, |(at, _)| &line[..at])
}

#[derive(Default)]
struct Reader {
    model: Model,
    line: u32,
    /// What is wrong with each vertex that fixed point cannot hold. It matters only if that is used.
    unusable: BTreeMap<u32, String>,
}

impl Reader {
    fn statement(&mut self, statement: &str) -> Parsed {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => self.vertex(words).map_err(|problem| self.at_line(&problem)),
            Some("f") => {
                let corners = self.corners(words).map_err(|problem| self.at_line(&problem))?;
                self.face(corners)
            }
            Some("surf") => Err(self.at_line("a free-form surface cannot be read; export it as faces")),
            _ => Ok(()),
        }
    }

    fn at_line(&self, problem: &str) -> String {
        format!("line {}: {problem}", self.line)
    }

    fn vertex<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) -> Parsed {
        self.model.check_room(1, 0)?;
        let mut position = [Fx::ZERO; 3];
        for coordinate in &mut position {
            let word = words.next().ok_or("a vertex needs three numbers")?;
            match number(word) {
                Ok(value) => *coordinate = value,
                Err(NumberError::Malformed) if word.contains(',') => {
                    let advice = "export it with decimal points, and with spaces between numbers";
                    return Err(format!("`{}` has a comma; {advice}", excerpt(word)));
                }
                Err(error @ NumberError::Malformed) => return Err(format!("`{}`: {error}", excerpt(word))),
                Err(error) => {
                    let problem = self.at_line(&format!("`{}`: {error}", excerpt(word)));
                    self.unusable.entry(self.model.vertices.len() as u32).or_insert(problem);
                }
            }
        }
        self.model.vertices.push(Vec3::from(position));
        Ok(())
    }

    fn corners<'a>(&self, words: impl Iterator<Item = &'a str>) -> Parsed<Vec<u32>> {
        let (most, count) = (MAX_FACE_CORNERS as usize, self.model.vertices.len());
        let corners = words.take(most + 1).map(|word| corner(word, count)).collect::<Parsed<Vec<_>>>()?;
        if corners.len() > most {
            return Err(format!("a face may have {most} corners at most"));
        }
        Ok(corners)
    }

    fn face(&mut self, corners: Vec<u32>) -> Parsed {
        if corners.len() < 3 {
            return Ok(());
        }
        if let Some(problem) = corners.iter().find_map(|corner| self.unusable.get(corner)) {
            return Err(problem.clone());
        }
        let triangles = polygon::triangulate(&self.model.vertices, &corners).unwrap_or_else(|problem| {
            let flaw = self.at_line(&problem);
            self.model.flaw.get_or_insert(flaw);
            polygon::fan(&corners).collect()
        });
        self.model.check_room(0, triangles.len()).map_err(|problem| self.at_line(&problem))?;
        self.model.triangles.extend(triangles);
        Ok(())
    }

    fn finish(mut self) -> Parsed<Model> {
        if self.model.vertices.is_empty() {
            return Err(
                "it has no vertices, or is not text in UTF-8 or in UTF-16 with a byte order mark".into()
            );
        }
        let usable = self.unusable.pop_first().map_or(Ok(()), |(_, problem)| Err(problem));
        Ok(Model { point_cloud: Some(usable), ..self.model })
    }
}

/// A decimal, telling what C libraries print for NaN and infinity from text that is no number.
fn number(word: &str) -> Result<Fx, NumberError> {
    word.parse().map_err(|error| {
        let name = word.trim_start_matches(['+', '-']).to_ascii_lowercase();
        let is_named = ["nan", "inf", "1.#"].iter().any(|start| name.starts_with(start));
        if is_named { NumberError::NotFinite } else { error }
    })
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
