//! The input is a scene's text. It can name no file.

use tautline::scene::Scene;

use crate::{exercise, is_costly, samples};

pub fn run(bytes: &[u8]) -> bool {
    let parsed = Scene::parse(&String::from_utf8_lossy(bytes));
    let Ok(scene) = parsed.inspect_err(|error| assert!(!error.to_string().is_empty())) else { return false };
    let mut world = scene.world();
    _ = scene.apply_due(&mut world);
    if !is_costly(&world) {
        exercise(&mut world);
    }
    true
}

/// The samples that name no model.
pub fn seeds() -> Vec<Vec<u8>> {
    let stands_alone = |path: &_| Scene::from_file(path).unwrap().model_files().is_empty();
    samples("toml").into_iter().filter(stands_alone).map(|path| std::fs::read(path).unwrap()).collect()
}
