//! Every sample scene against its golden replay.

use std::fs;
use std::path::Path;

use crate::sandbox::Sandbox;

const ADVICE: &str = "If the change is meant, run replays/regenerate.sh. After a release, a moved hash also \
                      needs a new SIMULATION_REVISION.";

#[test]
fn every_sample_ends_on_its_golden_replay() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../replays");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let scenes: Vec<_> = files.filter(|path| path.extension().is_some_and(|end| end == "toml")).collect();
    assert!(scenes.len() >= 5, "the samples are missing");
    let sandbox = Sandbox::new();
    for scene in scenes {
        let call = |arguments: &str, file: &Path| {
            let output = sandbox.command(arguments).arg(file).output().unwrap();
            assert!(output.status.success(), "{}{ADVICE}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap().lines().last().unwrap().to_owned()
        };
        let golden = call("verify", &scene.with_extension("replay"));
        let ticks = golden.split(' ').nth(1).unwrap();
        for command in ["run", "synctest --rollback 2"] {
            let ending = call(&format!("{command} --ticks {ticks}"), &scene);
            assert_eq!(ending, golden, "`{command}` of {} left its golden replay. {ADVICE}", scene.display());
        }
    }
}
